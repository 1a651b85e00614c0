#include "matchmaker/negotiation/group_quotas.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace updraft::negotiation {
namespace {

using policy::GroupId;

/// A child that accepts surplus, or the parent itself, while the parent hands surplus out.
struct Taker {
  GroupId group;
  double weight;
  double want;
  double received = 0;

  void give(double amount) {
    received += amount;
    want -= amount;
  }
};

/// Shares out `surplus` in proportion, again and again while some taker is capped by its want. Returns the total.
double share_in_proportion(std::span<Taker> takers, double& surplus, bool by_weight) {
  const auto weight_of = [&](const Taker& taker) { return taker.want <= 0 ? 0 : by_weight ? taker.weight : 1; };
  double total = 0;
  while (surplus > 0) {
    double weights = 0;
    for (const Taker& taker : takers) weights += weight_of(taker);
    if (weights <= 0) break;
    bool any_capped = false;
    double given = 0;
    for (Taker& taker : takers) {
      const double share = surplus * (weight_of(taker) / weights);
      const double amount = std::min(share, std::max(taker.want, 0.0));
      any_capped = any_capped || amount < share;
      taker.give(amount);
      given += amount;
    }
    total += given;
    surplus = any_capped ? std::max(surplus - given, 0.0) : 0;
  }
  return total;
}

/// Deals whole units around, to the largest quota first. Returns the total.
double deal_whole_units(std::span<Taker> takers, double& surplus) {
  auto order = base::mapped(takers, [](Taker& taker) { return &taker; });
  std::ranges::stable_sort(order, std::greater(),
                           [](const Taker* taker) { return std::pair(taker->weight, taker->want); });
  const double at_first = surplus;
  while (surplus >= 1) {
    std::erase_if(order, [](const Taker* taker) { return taker->want <= 0; });
    if (order.empty()) break;
    const double hand = std::max(1.0, std::floor(surplus / static_cast<double>(order.size())));
    for (Taker* taker : order) {
      const double amount = std::min(taker->want, hand);
      taker->give(amount);
      surplus -= amount;
      if (surplus < hand) break;
    }
  }
  return at_first - surplus;
}

class SurplusSharing {
 public:
  SurplusSharing(const policy::Policy& policy, std::span<const GroupQuota> quotas)
      : groups_(policy.groups), quotas_(quotas), result_(groups_.size()), wants_(groups_.size()) {}

  std::vector<Allocation> take() { return std::move(result_); }

  /// Children before parents. Returns the surplus that passes up.
  double allocate(GroupId group, std::span<const double> demands) {
    Allocation& own = result_[group];
    own.allocated = std::min(demands[group], quotas_[group].own);
    own.unmet = demands[group] - own.allocated;
    const double surplus =
        gather(group, quotas_[group].own - own.allocated, [&](GroupId child) { return allocate(child, demands); });
    return groups_[group].children.empty() ? surplus : spread(group, surplus, Units::kFractions);
  }

  /// Rounds the allocations down, and deals out what the fractions add up to.
  double recover_fractions(GroupId group) {
    Allocation& own = result_[group];
    const double fraction = own.allocated - std::floor(own.allocated);
    own = {std::floor(own.allocated), std::floor(own.unmet + fraction + 0.5)};
    const double surplus = gather(group, fraction, [&](GroupId child) { return recover_fractions(child); });
    return groups_[group].children.empty() ? surplus : spread(group, surplus, Units::kWhole);
  }

 private:
  enum class Units : bool { kFractions, kWhole };

  /// Adds up the children's surplus and wants.
  template <class Visit>
  double gather(GroupId group, double surplus, const Visit& visit) {
    wants_[group] = result_[group].unmet;
    for (const GroupId child : groups_[group].children) {
      surplus += visit(child);
      if (groups_[child].accepts_surplus) wants_[group] += wants_[child];
    }
    return surplus;
  }

  double spread(GroupId group, double surplus, Units units) {
    if (surplus <= 0 || wants_[group] <= 0) return std::max(surplus, 0.0);
    std::vector<Taker> takers;
    for (const GroupId child : groups_[group].children) {
      if (groups_[child].accepts_surplus) takers.push_back({child, quotas_[child].subtree, wants_[child]});
    }
    takers.push_back({group, quotas_[group].own, result_[group].unmet});
    if (units == Units::kWhole) {
      wants_[group] -= deal_whole_units(takers, surplus);
    } else if (surplus >= wants_[group]) {
      for (Taker& taker : takers) taker.give(std::max(taker.want, 0.0));
      surplus -= std::exchange(wants_[group], 0);
    } else {
      wants_[group] -= share_in_proportion(takers, surplus, true);
      wants_[group] -= share_in_proportion(takers, surplus, false);
    }
    for (const Taker& child : std::span(takers).first(takers.size() - 1)) spread(child.group, child.received, units);
    result_[group].allocated += takers.back().received;
    result_[group].unmet -= takers.back().received;
    return surplus;
  }

  const policy::GroupTree& groups_;
  std::span<const GroupQuota> quotas_;
  std::vector<Allocation> result_;
  std::vector<double> wants_;  // Of each group with the children that accept surplus.
};

}  // namespace

std::vector<GroupQuota> assign_quotas(const policy::Policy& policy, double pool_weight) {
  const policy::GroupTree& groups = policy.groups;
  std::vector<GroupQuota> quotas(groups.size());
  quotas[policy::kRootGroup].subtree = pool_weight;
  for (GroupId group = 0; group < groups.size(); ++group) {
    const double total = quotas[group].subtree;
    if (total <= 0) continue;
    double static_sum = 0;
    double dynamic_sum = 0;
    for (const GroupId child : groups[group].children) {
      (groups[child].is_static ? static_sum : dynamic_sum) += groups[child].configured_quota;
    }
    const double for_static = policy.allows_oversubscription ? static_sum : std::min(static_sum, total);
    const double static_scale = static_sum > 0 ? for_static / static_sum : 0;
    const double dynamic_scale = std::max(0.0, total - for_static) / std::max(dynamic_sum, 1.0);
    double given = 0;
    for (const GroupId child : groups[group].children) {
      quotas[child].subtree = groups[child].configured_quota * (groups[child].is_static ? static_scale : dynamic_scale);
      given += quotas[child].subtree;
    }
    const bool shares_with_children = policy.allows_oversubscription && group != policy::kRootGroup;
    quotas[group].own = shares_with_children ? total : std::max(0.0, total - given);
  }
  return quotas;
}

std::vector<Allocation> allocate(const policy::Policy& policy, std::span<const GroupQuota> quotas,
                                 std::span<const double> demands) {
  SurplusSharing sharing(policy, quotas);
  sharing.allocate(policy::kRootGroup, demands);
  if (!policy.uses_slot_weights) sharing.recover_fractions(policy::kRootGroup);
  return sharing.take();
}

}  // namespace updraft::negotiation
