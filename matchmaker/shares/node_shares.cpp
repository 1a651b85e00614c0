#include "matchmaker/shares/node_shares.hpp"

#include <algorithm>

#include "matchmaker/shares/division.hpp"

namespace updraft::shares {
namespace {

/// One account that could use more speaks for its node. Failing that, the one with the most telling obstacle does.
Gap joined(Gap one, Gap other) { return one == Gap::kNone || other == Gap::kNone ? Gap::kNone : std::max(one, other); }

class Describer {
 public:
  Describer(const Tree& tree, std::span<const Position> positions, double capacity)
      : tree_(tree),
        capacity_(capacity > 0 ? capacity : 1),
        in_use_(tree.nodes.size()),
        obstacles_(tree.nodes.size(), Gap::kNoDemand) {
    std::vector<double> demands(tree.nodes.size());
    for (std::size_t account = 0; account < positions.size(); ++account) {
      const NodeId leaf = tree.leaf_of[account];
      in_use_[leaf] += positions[account].in_use;
      demands[leaf] += positions[account].obstacle == Gap::kNone ? capacity_ : positions[account].in_use;
      for (NodeId id = leaf; id != kRoot; id = tree.nodes[id].parent)
        obstacles_[id] = joined(obstacles_[id], positions[account].obstacle);
    }
    in_use_ = summed_up(tree, std::move(in_use_));
    division_ = divide(tree, std::move(demands), capacity_);
  }

  void describe_children(NodeId parent, double configured, std::int64_t depth,
                         std::vector<NodeShare>& node_shares) const {
    double all_shares = 0;
    for (const NodeId id : tree_.nodes[parent].children) all_shares += tree_.nodes[id].shares;
    for (const NodeId id : tree_.nodes[parent].children) {
      const Node& node = tree_.nodes[id];
      const double own = node.shares > 0 ? configured * node.shares / all_shares : 0;
      node_shares.push_back({node.name, depth, own, division_.quotas[id] / capacity_,
                             node.usage > 0 ? node.usage / tree_.nodes[kRoot].usage : 0, in_use_[id],
                             division_.weights[id] > 0 ? 1 / division_.weights[id] : 0, gap_of(id, own)});
      describe_children(id, own, depth + 1, node_shares);
    }
  }

 private:
  [[nodiscard]] Gap gap_of(NodeId id, double configured) const {
    const auto falls_short = [&](double weight) { return weight + 1 <= configured * capacity_; };
    if (obstacles_[id] != Gap::kNone) return in_use_[id] < configured * capacity_ ? obstacles_[id] : Gap::kNone;
    if (!falls_short(in_use_[id])) return Gap::kNone;
    return falls_short(division_.quotas[id]) ? Gap::kPastUsage : Gap::kSlotsBusy;
  }

  const Tree& tree_;
  double capacity_;
  std::vector<double> in_use_;
  std::vector<Gap> obstacles_;
  Division division_;
};

}  // namespace

std::vector<NodeShare> node_shares_of(const Tree& tree, std::span<const Position> positions, double capacity) {
  std::vector<NodeShare> node_shares;
  Describer(tree, positions, capacity).describe_children(kRoot, 1, 0, node_shares);
  return node_shares;
}

}  // namespace updraft::shares
