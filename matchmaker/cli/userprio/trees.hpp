// The partitions' trees, for people or as JSON.
#pragma once

#include <iosfwd>

#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/policy/partitions.hpp"
#include "matchmaker/shares/ledger.hpp"

namespace updraft::cli {

/// Those that have a tree. A partition without slots has none.
void print_trees(const shares::Ledgers& ledgers, std::ostream& out);
[[nodiscard]] json::array trees_as_json(const shares::Ledgers& ledgers);

/// The trees as they are configured, for partitions that have had no cycle.
void add_configured_trees(shares::Ledgers& ledgers, std::span<const policy::Partition> partitions);

}  // namespace updraft::cli
