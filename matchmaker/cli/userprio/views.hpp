// What `updraft userprio` prints, for people or as JSON.
#pragma once

#include <iosfwd>

#include "matchmaker/accounting/store/state_file.hpp"

namespace updraft::cli {

void print_records(const accounting::Records& records, bool as_json, std::ostream& out);
void print_changes(std::span<const store::HistoryEntry> entries, bool as_json, std::ostream& out);
void print_history(std::span<const store::HistoryEntry> entries, bool as_json, std::ostream& out);

}  // namespace updraft::cli
