#include "matchmaker/cycle/cycle.hpp"

#include <algorithm>

#include "kernels/decay.hpp"
#include "matchmaker/cycle/accounts.hpp"
#include "matchmaker/cycle/by_partition.hpp"
#include "matchmaker/cycle/quotas.hpp"

namespace updraft::cycle {
namespace {

void note_start(const Inputs& inputs, Decisions& decisions) {
  const Accounts accounts(inputs);
  const std::vector<GroupQuota> quotas = assign_quotas(inputs.policy, inputs.pool.weight_for_quotas);
  for (AccountId id = 0; id < inputs.demand.submitters.size(); ++id) {
    const Account& account = accounts[id];
    decisions.submitters.push_back({account.group, account.standing.priority, account.standing.ceiling, account.usage});
  }
  for (policy::GroupId group = 0; group < quotas.size(); ++group) {
    decisions.groups.push_back({quotas[group].own, accounts.group_usage(group)});
  }
}

Refusal refusal_for(snapshot::Bar bar) {
  if (bar == snapshot::Bar::kRunaway) return {Cause::kRunaway};
  if (bar == snapshot::Bar::kMalformed) return {Cause::kMalformed};
  if (bar == snapshot::Bar::kSkipMatchmaking) return {Cause::kConstraint, "SkipMatchmaking"};
  return {Cause::kConstraint,
          bar == snapshot::Bar::kJobConstraint ? "NEGOTIATOR_JOB_CONSTRAINT" : "NEGOTIATOR_SUBMITTER_CONSTRAINT"};
}

/// Adds a rejection for each ad of a submitter that has jobs left. `refusals` are by ad.
void reject_rest(const Inputs& inputs, AccountId id, std::span<const std::uint32_t> jobs_left,
                 std::span<const Refusal> refusals, std::vector<Rejection>& rejections) {
  const std::vector<snapshot::Request>& requests = inputs.demand.submitters[id].requests;
  std::map<std::pair<std::uint32_t, snapshot::Bar>, std::size_t> known;
  for (std::uint32_t index = 0; index < requests.size(); ++index) {
    const snapshot::Request& request = requests[index];
    if (jobs_left[index] == 0) continue;
    const auto [entry, added] = known.try_emplace({request.ad, request.bar}, rejections.size());
    if (added)
      rejections.push_back(
          {id, index, 0, request.bar == snapshot::Bar::kNone ? refusals[request.ad] : refusal_for(request.bar)});
    rejections[entry->second].jobs += jobs_left[index];
  }
}

}  // namespace

JobsLeft all_jobs(const snapshot::Demand& demand) {
  JobsLeft left;
  for (const snapshot::Submitter& submitter : demand.submitters) {
    std::ranges::transform(submitter.requests, std::back_inserter(left.emplace_back()), &snapshot::Request::count);
  }
  return left;
}

accounting::Standing standing_of(const Inputs& inputs, const std::string& name) {
  if (const auto record = inputs.ledger.find(name); record != inputs.ledger.end()) return record->second;
  const double factor = inputs.policy.factor_for_newcomer(name);
  return {kernels::kBestRealPriority * factor, factor, {}, 0};
}

Decisions negotiate(const Inputs& inputs, const plan::Engine& engine, const std::function<void()>& on_planned) {
  Decisions decisions;
  Progress progress{all_jobs(inputs.demand), inputs.pool.concurrency};
  Served served = inputs.policy.partitions.empty()
                      ? serve_pool(inputs, nullptr, progress, engine, on_planned)
                      : serve_partitions(inputs, progress, engine, on_planned, decisions.partitions);
  decisions.grants = std::move(served.grants);
  decisions.reference_pairs = served.reference_pairs;
  if (!inputs.wants_reasons()) return decisions;
  decisions.usable_by_watched = std::move(served.usable_by_watched);
  decisions.concurrency = std::move(progress.concurrency);
  note_start(inputs, decisions);
  for (const auto& [id, entitlement] : served.entitlements) decisions.submitters[id].entitlement = entitlement;
  for (AccountId id = 0; id < inputs.demand.submitters.size(); ++id) {
    reject_rest(inputs, id, progress.left[id], served.refusals, decisions.rejections);
  }
  return decisions;
}

}  // namespace updraft::cycle
