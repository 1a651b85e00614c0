#pragma once

#include "matchmaker/shares/tree.hpp"

namespace updraft::shares {

/// By node.
struct Division {
  std::vector<double> quotas;
  /// Shares squared over usage. It orders siblings, and is 0 for a node that wants nothing.
  std::vector<double> weights;
};

/// Divides `capacity` down the tree by Grid Engine's short-term entitlements.
///
/// `demands` are by node, and are read for the leaves. Nobody gets more than they want, what one node leaves goes first
/// to its siblings, and nodes that want nothing have no bearing on the others. Those without shares get what is left.
[[nodiscard]] Division divide(const Tree& tree, std::vector<double> demands, double capacity);

/// The leaves that want something, depth first by falling weight.
[[nodiscard]] std::vector<NodeId> serving_order(const Tree& tree, const Division& division,
                                                std::span<const double> demands);

/// Adds each node's number to those of all nodes above it.
[[nodiscard]] std::vector<double> summed_up(const Tree& tree, std::vector<double> numbers);

}  // namespace updraft::shares
