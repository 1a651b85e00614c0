#include "matchmaker/negotiation/condor/condor_policy.hpp"

#include <algorithm>
#include <cfloat>

#include "matchmaker/negotiation/condor/fair_share.hpp"

namespace updraft::negotiation {
namespace {

using policy::GroupId;
using policy::kRootGroup;

/// Serves the groups one after another, in rounds that pass on what a group could not use.
class GroupRounds {
 public:
  GroupRounds(const Inputs& inputs, std::vector<GroupQuota> quotas, const Accounts& accounts, FairShare& fair_share)
      : inputs_(inputs),
        policy_(inputs.policy),
        groups_(inputs.policy.groups),
        accounts_(accounts),
        fair_share_(fair_share),
        quotas_(std::move(quotas)) {
    for (const SubmitterEntry& entry : all_entries(inputs.demand)) {
      const GroupId group = accounts[entry.account].group;
      submitters_[group].push_back(entry);
      demands_[group] += entry.at_schedd.demand;
      if (groups_[group].autoregroup) submitters_[kRootGroup].push_back(entry);
    }
    read_usage();
  }

  /// Returns, by group, the most that it was allowed in the end.
  std::vector<double> run() {
    for (std::size_t round = 1; static_cast<double>(round) <= policy_.allocation_rounds; ++round) {
      allocations_ = allocate(policy_, quotas_, demands_);
      if (groups_.any_autoregroup())
        quotas_[kRootGroup].own = allocations_[kRootGroup].allocated = quotas_[kRootGroup].subtree;
      serve_round();
      read_usage();
      if (!revise_demands()) break;
    }
    return std::move(allowed_);
  }

 private:
  void read_usage() {
    for (GroupId group = 0; group < groups_.size(); ++group) usage_[group] = accounts_.group_usage(group);
  }

  void serve_round() {
    double span = 0;
    for (GroupId group = 0; group < groups_.size(); ++group) {
      const double target = groups_.any_accepts_surplus() ? allocations_[group].allocated : quotas_[group].own;
      span = std::max(span, target - usage_[group]);
    }
    const std::vector<GroupId> order = serving_order();
    double reach = 0;
    do {
      reach = std::min(reach + policy_.round_robin_rate, span);
      for (const GroupId group : order) serve(group, reach, span);
    } while (reach < span);
  }

  void serve(GroupId group, double reach, double span) {
    const double allocated = allocations_[group].allocated;
    const double usage = usage_[group];
    if (allocated <= 0 || submitters_[group].empty() || (!policy_.considers_preemption && usage >= allocated)) return;
    const double target = std::max(allocated, quotas_[group].own);
    double quota = target;
    if (target > usage) quota = span > 0 ? std::min(target, usage + (target - usage) * (reach / span)) : 0;
    if (policy_.enforces_quotas_strictly) quota = std::min(quota - usage, strict_headroom(group)) + usage;
    allowed_[group] = has_light_slots_ ? quota : std::trunc(quota);
    const bool as_no_group = group == kRootGroup && groups_.any_autoregroup();
    fair_share_.serve(submitters_[group], {as_no_group ? std::nullopt : std::optional(group), allowed_[group]});
  }

  /// What the group and its ancestors that refuse surplus have left.
  [[nodiscard]] double strict_headroom(GroupId group) const {
    double headroom = HUGE_VAL;
    for (; group != kRootGroup; group = groups_[group].parent) {
      if (groups_[group].accepts_surplus) continue;
      const double most = groups_[group].is_static ? groups_[group].configured_quota : quotas_[group].subtree;
      headroom = std::min(headroom, std::max(0.0, most - subtree_usage(group)));
    }
    return headroom;
  }

  [[nodiscard]] double subtree_usage(GroupId group) const {
    double usage = 0;
    for (const GroupId child : groups_[group].children) usage += subtree_usage(child);
    return usage + accounts_.group_usage(group);
  }

  [[nodiscard]] double sort_key(GroupId group) const {
    classad::AmendedAd ad;
    ad.set("AccountingGroup", classad::Value::string(groups_[group].name));
    ad.set("GroupQuota", classad::Value::real(quotas_[group].own));
    ad.set("GroupResourcesInUse", classad::Value::real(usage_[group]));
    ad.set("GroupResourcesAllocated", classad::Value::real(allocations_[group].allocated));
    classad::Evaluator evaluator(inputs_.globals);
    const double key = evaluator.evaluate(policy_.group_sort.expression.tree(), ad, classad::Ad()).number_or(FLT_MAX);
    return std::isnan(key) ? FLT_MAX : key;
  }

  [[nodiscard]] std::vector<GroupId> serving_order() const {
    std::vector<std::pair<bool, double>> keys;
    for (GroupId group = 0; group < groups_.size(); ++group) {
      keys.emplace_back(group == kRootGroup && groups_.any_autoregroup(), sort_key(group));
    }
    std::vector<GroupId> order = ads::all_indices(groups_.size());
    // Not a stable sort: HTCondor's ties fall as libstdc++'s std::sort leaves them, and so must ours.
    // NOLINTNEXTLINE(modernize-use-ranges)
    std::sort(order.begin(), order.end(), [&](GroupId a, GroupId b) { return keys[a] < keys[b]; });
    return order;
  }

  /// A group that fell short of its allocation asks for no more than it has. False if none is needed.
  bool revise_demands() {
    double used = 0;
    double allocated = 0;
    for (GroupId group = 0; group < groups_.size(); ++group) {
      const Allocation& allocation = allocations_[group];
      used += std::min(usage_[group], allocation.allocated);
      allocated += allocation.allocated;
      demands_[group] = usage_[group] < allocation.allocated ? usage_[group] : allocation.unmet + allocation.allocated;
    }
    return used < allocated;
  }

  const Inputs& inputs_;
  const policy::Policy& policy_;
  const policy::GroupTree& groups_;
  const Accounts& accounts_;
  FairShare& fair_share_;
  // HTCondor cuts a quota of 1.5 to 1, which would leave one of three slots that weigh 0.5 idle for good.
  bool has_light_slots_ = std::ranges::any_of(inputs_.pool.weights, [](double one) { return one > 0 && one < 1; });
  std::vector<GroupQuota> quotas_;
  std::vector<Allocation> allocations_;
  std::vector<std::vector<SubmitterEntry>> submitters_ = std::vector<std::vector<SubmitterEntry>>(groups_.size());
  std::vector<double> demands_ = std::vector<double>(groups_.size());
  std::vector<double> usage_ = demands_;  // When the round started.
  std::vector<double> allowed_ = demands_;
};

}  // namespace

ShareOutcome CondorPolicy::serve(Allocator& allocator, const PartitionInputs& partition) const {
  const Inputs& inputs = allocator.inputs;
  std::optional<Claimants> claimants;
  if (partition.has_tree && inputs.wants_reasons())
    claimants.emplace(inputs, partition, allocator.progress.left, allocator.accounts, allocator.picker.get());
  ShareOutcome outcome;
  Turns turns(allocator);
  FairShare fair_share(inputs, allocator.accounts, turns);
  if (inputs.policy.groups.has_named_groups()) {
    outcome.group_limits = GroupRounds(inputs, allocator.quotas, allocator.accounts, fair_share).run();
  } else {
    std::vector<SubmitterEntry> everybody = all_entries(inputs.demand);
    fair_share.serve(everybody, Share());
  }
  outcome.entitlements = fair_share.entitlements();
  allocator.leftovers->fill(allocator.matches);
  if (!claimants) return outcome;
  for (Match match : allocator.matches) {
    match.weight = expected_weight(inputs, match);
    claimants->credit(inputs, match);
  }
  outcome.node_shares = claimants->node_shares(inputs, partition, allocator.progress.left, allocator.engine);
  return outcome;
}

}  // namespace updraft::negotiation
