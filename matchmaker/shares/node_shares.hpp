#pragma once

#include "matchmaker/shares/tree.hpp"

namespace updraft::shares {

/// Where a cycle has left one account.
struct Position {
  double in_use = 0;
  /// What keeps its waiting jobs from more slots, or `kNoDemand`. It is `kNone` if only the others' claims do.
  Gap obstacle = Gap::kNoDemand;
};

/// The tree for people, depth first and without its root. `positions` are those of the accounts that it was grown for.
[[nodiscard]] std::vector<NodeShare> node_shares_of(const Tree& tree, std::span<const Position> positions,
                                                    double capacity);

}  // namespace updraft::shares
