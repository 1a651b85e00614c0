#include "matchmaker/negotiation/outcomes.hpp"

#include "matchmaker/negotiation/allocator/cycle_ads.hpp"

namespace updraft::negotiation {
namespace {

Refusal refusal_for(pool::Exclusion exclusion) {
  if (exclusion == pool::Exclusion::kRunaway) return {Cause::kRunaway};
  if (exclusion == pool::Exclusion::kMalformed) return {Cause::kMalformed};
  if (exclusion == pool::Exclusion::kSkipMatchmaking) return {Cause::kConstraint, "SkipMatchmaking"};
  return {Cause::kConstraint, exclusion == pool::Exclusion::kJobConstraint ? "NEGOTIATOR_JOB_CONSTRAINT"
                                                                           : "NEGOTIATOR_SUBMITTER_CONSTRAINT"};
}

/// Adds a rejection for each ad of a submitter that has jobs left. `refusals` are by ad.
void reject_rest(const Inputs& inputs, SubmitterId id, std::span<const std::uint32_t> jobs_left,
                 std::span<const Refusal> refusals, std::vector<Rejection>& rejections) {
  const std::vector<pool::Request>& requests = inputs.demand.submitters[id].requests;
  std::map<std::pair<std::uint32_t, pool::Exclusion>, std::size_t> known;
  for (std::uint32_t index = 0; index < requests.size(); ++index) {
    const pool::Request& request = requests[index];
    if (jobs_left[index] == 0) continue;
    const auto [entry, added] = known.try_emplace({request.ad, request.exclusion}, rejections.size());
    if (added)
      rejections.push_back(
          {id, index, 0,
           request.exclusion == pool::Exclusion::kNone ? refusals[request.ad] : refusal_for(request.exclusion)});
    rejections[entry->second].jobs += jobs_left[index];
  }
}

/// Calls `visit` with the outcome of a group, and with that of each group above it.
template <class Visit>
void for_group_and_ancestors(const Inputs& inputs, Decisions& decisions, policy::GroupId group, const Visit& visit) {
  for (; group != policy::kRootGroup; group = inputs.policy.groups[group].parent) visit(decisions.groups[group]);
}

/// What only explanations need.
void record_end(const Inputs& inputs, Accounts& accounts, std::span<const GroupQuota> quotas, Decisions& decisions) {
  CycleAds ads(inputs, accounts, quotas);
  for (SubmitterId id{}; id < decisions.submitters.size(); ++id)
    decisions.submitters[id].added_before = ads.added_to_jobs_of(id);
  for (const Match& match : decisions.matches) {
    accounts.transfer(match.candidate, match.submitter, match.weight);
    const double weight = expected_weight(inputs, match);
    decisions.submitters[match.submitter].starting += weight;
    for_group_and_ancestors(inputs, decisions, accounts[match.submitter].group,
                            [&](GroupOutcome& group) { group.subtree_starting += weight; });
  }
  for (SubmitterId id{}; id < decisions.submitters.size(); ++id) {
    decisions.submitters[id].added_after = ads.added_to_jobs_of(id);
    decisions.submitters[id].below_ceiling = accounts[id].below_ceiling();
  }
  for (GroupOutcome& group : decisions.groups)
    group.is_used_up = group.subtree_usage + group.subtree_starting + 1 > group.subtree_quota;
}

}  // namespace

void record_outcomes(const Inputs& inputs, const JobsLeft& left, std::span<const Refusal> refusals,
                     Decisions& decisions) {
  Accounts accounts(inputs);
  const std::vector<GroupQuota> quotas = assign_quotas(inputs.policy, inputs.pool.weight_for_quotas);
  for (SubmitterId id{}; id < inputs.demand.submitters.size(); ++id) {
    decisions.submitters.push_back({accounts[id].record, accounts[id].group, accounts[id].usage});
    reject_rest(inputs, id, left[id], refusals, decisions.rejections);
  }
  for (policy::GroupId id = 0; id < quotas.size(); ++id) {
    decisions.groups.push_back({quotas[id].own, quotas[id].subtree, accounts.group_usage(id)});
    for_group_and_ancestors(inputs, decisions, id,
                            [&](GroupOutcome& group) { group.subtree_usage += accounts.group_usage(id); });
  }
  if (inputs.detail == Detail::kCauses) record_end(inputs, accounts, quotas, decisions);
}

}  // namespace updraft::negotiation
