// The one tree that a share tree, Maui's targets and HTCondor's priorities all come down to.
#pragma once

#include <functional>
#include <span>

#include "matchmaker/shares/usage_history.hpp"

namespace updraft::shares {

using NodeId = std::uint32_t;
inline constexpr NodeId kRoot = 0;

struct Node {
  std::string name;
  double shares = 0;
  NodeId parent = kRoot;
  double usage = 0;          ///< What is remembered.
  double counted_usage = 0;  ///< The same, as a `+` or `-` target sees it.
  std::vector<NodeId> children{};
};

struct Tree {
  std::vector<Node> nodes;      ///< Each after its parent.
  std::vector<NodeId> leaf_of;  ///< For each of the accounts that it was grown for.
  double compensation_factor = 0;
};

/// A submitter's priority factor.
using FactorOf = std::function<double(const std::string&)>;

/// The tree for the `active` accounts, with the usage of all that the usage history knows.
[[nodiscard]] Tree grow_tree(const Rules& rules, const UsageHistory& history, std::span<const Account* const> active,
                             const FactorOf& factor_of);

/// What HTCondor's real priority would be in this partition alone, by submitter. It is not below the best.
[[nodiscard]] std::map<std::string, double> real_priorities(const UsageHistory& history);

}  // namespace updraft::shares
