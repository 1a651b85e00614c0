// What `updraft simulate` prints and writes.
#pragma once

#include <iosfwd>

#include "matchmaker/cli/format/table.hpp"
#include "matchmaker/simulate/figures.hpp"

namespace updraft::cli {

/// A trace under one configuration.
struct Trial {
  std::string config;
  policy::Policy policy;
  std::int64_t claim_worklife = 0;
  std::optional<policy::Pace> quick_rounds{};
  simulate::Replayed replayed{};
  simulate::Figures figures{};
};

/// With a column for each trial: first the totals, and then one for each kind of account that the trace has.
[[nodiscard]] std::vector<Table> comparison_of(std::span<const Trial> trials);

void print_trials_as_json(std::span<const Trial> trials, std::ostream& out);

/// One page that needs no other file.
[[nodiscard]] std::string report_page(std::span<const Trial> trials, std::string_view title);

}  // namespace updraft::cli
