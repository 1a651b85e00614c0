#include "matchmaker/shares/division.hpp"

#include <algorithm>

namespace updraft::shares {
namespace {

/// A node's fractions of the whole.
struct Entitlement {
  double long_term = 1;
  double short_term = 1;
};

class Divider {
 public:
  Divider(const Tree& tree, std::vector<double> demands)
      : tree_(tree), demands_(summed_up(tree, std::move(demands))), entitlements_(tree.nodes.size()) {}

  Division divide(double capacity) {
    division_.quotas[kRoot] = std::min(capacity, demands_[kRoot]);
    for (NodeId id = 0; id < tree_.nodes.size(); ++id) {
      if (demands_[id] > 0) divide_among_children(id);
    }
    return std::move(division_);
  }

 private:
  void divide_among_children(NodeId parent) {
    std::vector<NodeId> open;
    std::vector<NodeId> without_shares;
    for (const NodeId id : tree_.nodes[parent].children) {
      if (demands_[id] > 0) (tree_.nodes[id].shares > 0 ? open : without_shares).push_back(id);
    }
    const double rest = fill(open, division_.quotas[parent], [&] { return fractions_of(open, entitlements_[parent]); });
    fill(without_shares, rest,
         [&] { return std::vector(without_shares.size(), 1 / static_cast<double>(without_shares.size())); });
  }

  /// Those whose fraction covers their demand leave, and the others are weighed anew. Returns what nobody wants.
  template <class Fractions>
  double fill(std::vector<NodeId>& open, double amount, const Fractions& weigh) {
    while (!open.empty()) {
      const std::vector<double> fractions = weigh();
      for (std::size_t i = 0; i < open.size(); ++i)
        division_.quotas[open[i]] = std::min(fractions[i] * amount, demands_[open[i]]);
      const std::size_t closed = std::erase_if(open, [&](NodeId id) {
        const bool is_met = division_.quotas[id] >= demands_[id];
        if (is_met) amount = std::max(0.0, amount - demands_[id]);
        return is_met;
      });
      if (closed == 0) return 0;
    }
    return amount;
  }

  std::vector<double> fractions_of(const std::vector<NodeId>& open, Entitlement parent) {
    constexpr double kLeastUsage = 1e-30;  // Below a node without shares, the usual floor is 0.
    double all_shares = 0;
    for (const NodeId id : open) all_shares += tree_.nodes[id].shares;
    std::vector<double> weights;
    for (const NodeId id : open) {
      const Node& node = tree_.nodes[id];
      entitlements_[id].long_term = parent.long_term * node.shares / all_shares;
      weights.push_back(node.shares * node.shares /
                        std::max({node.counted_usage, entitlements_[id].long_term, kLeastUsage}));
      if (division_.weights[id] == 0) division_.weights[id] = weights.back();
    }
    const std::vector<double> uncompensated = normalised(weights);
    for (std::size_t i = 0; i < open.size(); ++i) {
      const double most = tree_.compensation_factor * entitlements_[open[i]].long_term;
      if (const double overall = parent.short_term * uncompensated[i]; most > 0 && overall > most)
        weights[i] *= most / overall;
    }
    weights = normalised(std::move(weights));
    for (std::size_t i = 0; i < open.size(); ++i) entitlements_[open[i]].short_term = parent.short_term * weights[i];
    return weights;
  }

  static std::vector<double> normalised(std::vector<double> numbers) {
    double sum = 0;
    for (const double number : numbers) sum += number;
    for (double& number : numbers) number /= sum;
    return numbers;
  }

  const Tree& tree_;
  std::vector<double> demands_;
  std::vector<Entitlement> entitlements_;
  Division division_{std::vector<double>(tree_.nodes.size()), std::vector<double>(tree_.nodes.size())};
};

}  // namespace

std::vector<double> summed_up(const Tree& tree, std::vector<double> numbers) {
  for (std::size_t id = tree.nodes.size() - 1; id != kRoot; --id) numbers[tree.nodes[id].parent] += numbers[id];
  return numbers;
}

Division divide(const Tree& tree, std::vector<double> demands, double capacity) {
  return Divider(tree, std::move(demands)).divide(capacity);
}

std::vector<NodeId> serving_order(const Tree& tree, const Division& division, std::span<const double> demands) {
  std::vector<NodeId> order;
  for (std::vector<NodeId> pending{kRoot}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    std::vector<NodeId> children = tree.nodes[id].children;
    if (children.empty() && demands[id] > 0) order.push_back(id);
    std::ranges::sort(children, {}, [&](NodeId child) {
      return std::tuple(-division.weights[child], std::string_view(tree.nodes[child].name));
    });
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return order;
}

}  // namespace updraft::shares
