#include "matchmaker/shares/tree.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "kernels/decay.hpp"

namespace updraft::shares {
namespace {

enum class Growth : bool { kNone, kAsNeeded };

/// What the three kinds of tree share: nodes that are found, or made, by their parent and name.
class Grower {
 public:
  Tree tree{{{"all", 1}}, {}};

  std::optional<NodeId> child(NodeId parent, const std::string& name, double shares, Growth growth) {
    if (const auto found = ids_.find({parent, name}); found != ids_.end()) return found->second;
    if (growth == Growth::kNone) return std::nullopt;
    const auto id = static_cast<NodeId>(tree.nodes.size());
    tree.nodes.push_back({name, shares, parent});
    tree.nodes[parent].children.push_back(id);
    return ids_[{parent, name}] = id;
  }

  NodeId add(NodeId parent, const std::string& name, double shares) {
    return child(parent, name, shares, Growth::kAsNeeded).value_or(kRoot);
  }

  /// A node, and all above it.
  void charge(NodeId id, double usage) {
    for (bool is_last = false; !is_last; id = tree.nodes[id].parent) {
      tree.nodes[id].counted_usage = tree.nodes[id].usage += usage;
      is_last = id == kRoot;
    }
  }

 private:
  std::map<std::pair<NodeId, std::string>, NodeId> ids_;
};

class ShareTreeGrower : Grower {
 public:
  explicit ShareTreeGrower(const TreeRules& rules) : rules_(rules) { copy(rules.root, kRoot, scopes_[""]); }

  Tree grow(const UsageHistory& history, std::span<const Account* const> active) {
    for (const Account* account : active) tree.leaf_of.push_back(place(*account, Growth::kAsNeeded).value_or(kRoot));
    for (const auto& [account, usage] : history.accounts) {
      const double amount =
          usage.decayed.weight * rules_.usage_weights.weight + usage.decayed.memory * rules_.usage_weights.memory;
      // An idle user without a leaf of their own weighs on their project, but on no plain group.
      const auto scope = scopes_.find(account.project);
      charge(place(account, Growth::kNone).value_or(scope != scopes_.end() ? scope->second.top : kRoot), amount);
    }
    tree.compensation_factor = rules_.compensation_factor;
    return std::move(tree);
  }

 private:
  /// A project's subtree, or all that is outside of those.
  struct Scope {
    NodeId top = kRoot;
    bool is_leaf = false;
    std::unordered_map<std::string, NodeId> users{};
    std::optional<std::pair<NodeId, double>> default_leaf{};  ///< Its parent and its shares.
  };

  void copy(const TreeRules::Node& from, NodeId to, Scope& scope) {
    for (const TreeRules::Node& node : from.children) {
      const bool is_user = !node.is_project && node.children.empty();
      if (is_user && node.name == "default") {
        if (!scope.default_leaf) scope.default_leaf = {to, node.shares};
        continue;
      }
      const NodeId id = add(to, node.name, node.shares);
      if (is_user) scope.users.emplace(node.name, id);
      copy(node, id,
           node.is_project ? scopes_.try_emplace(node.name, Scope{id, node.children.empty()}).first->second : scope);
    }
  }

  std::optional<NodeId> place(const Account& account, Growth growth) {
    if (const auto found = scopes_.find(account.project); found != scopes_.end()) {
      const Scope& scope = found->second;
      if (scope.is_leaf) return scope.top;
      if (const auto own = scope.users.find(account.user); own != scope.users.end()) return own->second;
      if (scope.default_leaf)
        return child(scope.default_leaf->first, account.user + " (default)", scope.default_leaf->second, growth);
    }
    const std::string project = account.project.empty() ? "" : " in " + account.project;
    return child(kRoot, account.user + project + " (no node)", 0, growth);
  }

  const TreeRules& rules_;
  std::map<std::string, Scope> scopes_;  // By project.
};

class TargetGrower : Grower {
 public:
  explicit TargetGrower(const TargetRules& rules) : rules_(rules) {
    for (const auto& [name, target] : rules.levels.front().targets)
      step(kRoot, rules.levels.front(), name, Growth::kAsNeeded);
  }

  Tree grow(const UsageHistory& history, std::span<const Account* const> active) {
    for (const Account* account : active) tree.leaf_of.push_back(place(*account, Growth::kAsNeeded));
    for (const auto& [account, usage] : history.accounts)
      charge(place(account, Growth::kNone), rules_.remembered(usage.windows));
    for (const auto& [id, bound] : bounds_) {
      Node& node = tree.nodes[id];
      const double at_target = node.shares / 100 * tree.nodes[kRoot].usage;
      node.counted_usage = bound == Bound::kFloor ? std::min(node.usage, at_target) : std::max(node.usage, at_target);
    }
    return std::move(tree);
  }

 private:
  using Bound = TargetRules::Target::Bound;

  /// Those without a target share one node, with what the targets leave.
  std::optional<NodeId> step(NodeId parent, const TargetRules::Level& level, const std::string& name, Growth growth) {
    const auto own = level.targets.find(name);
    const std::optional<TargetRules::Target> target = own != level.targets.end() ? own->second
                                                      : name.empty()             ? std::nullopt
                                                                                 : level.of_others;
    if (!target) {
      double rest = 100;
      for (const auto& [other, given] : level.targets) rest -= given.percent;
      // Beside a default target, which any number may have, the rest would be far too much.
      return child(parent, "(no target)", level.of_others ? level.of_others->percent : std::max(1.0, rest), growth);
    }
    const std::optional<NodeId> id = child(parent, name, target->percent, growth);
    if (id && target->bound != Bound::kNone) bounds_[*id] = target->bound;
    return id;
  }

  /// As far down as there are nodes.
  NodeId place(const Account& account, Growth growth) {
    NodeId id = kRoot;
    for (const TargetRules::Level& level : rules_.levels) {
      const std::optional<NodeId> next = step(id, level, account.*level.credential, growth);
      if (!next) return id;
      id = *next;
    }
    return id;
  }

  const TargetRules& rules_;
  std::map<NodeId, Bound> bounds_;
};

/// Its weights are the inverse of the effective priorities.
Tree flat_tree(const UsageHistory& history, std::span<const Account* const> active, const FactorOf& factor_of) {
  Grower grower;
  const auto leaf = [&](const Account& account) {
    return grower.add(kRoot, account.submitter, 1 / std::sqrt(factor_of(account.submitter)));
  };
  for (const Account* account : active) grower.tree.leaf_of.push_back(leaf(*account));
  for (const auto& [account, usage] : history.accounts) grower.charge(leaf(account), usage.mean_weight);
  for (Node& node : grower.tree.nodes) node.counted_usage = std::max(node.usage, kernels::kBestRealPriority);
  return std::move(grower.tree);
}

}  // namespace

Tree grow_tree(const Rules& rules, const UsageHistory& history, std::span<const Account* const> active,
               const FactorOf& factor_of) {
  if (const auto* tree = std::get_if<TreeRules>(&rules)) return ShareTreeGrower(*tree).grow(history, active);
  if (const auto* targets = std::get_if<TargetRules>(&rules)) return TargetGrower(*targets).grow(history, active);
  return flat_tree(history, active, factor_of);
}

std::map<std::string, double> real_priorities(const UsageHistory& history) {
  std::map<std::string, double> priorities;
  for (const auto& [account, usage] : history.accounts) priorities[account.submitter] += usage.mean_weight;
  for (auto& [submitter, priority] : priorities) priority = std::max(priority, kernels::kBestRealPriority);
  return priorities;
}

}  // namespace updraft::shares
