// The partitions' trees, for people or as JSON.
#pragma once

#include <iosfwd>

#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/policy/partitions.hpp"
#include "matchmaker/shares/usage_history.hpp"

namespace updraft::cli {

/// Those that have a tree. A partition without slots has none.
void print_trees(const shares::UsageHistories& histories, std::ostream& out);
[[nodiscard]] json::array trees_as_json(const shares::UsageHistories& histories);

/// The trees as they are configured, for partitions that have had no cycle.
void add_configured_trees(shares::UsageHistories& histories, std::span<const policy::Partition> partitions);

}  // namespace updraft::cli
