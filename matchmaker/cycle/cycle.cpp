#include "matchmaker/cycle/cycle.hpp"

#include <algorithm>

#include "matchmaker/cycle/group_rounds.hpp"
#include "matchmaker/cycle/leftovers.hpp"

namespace updraft::cycle {
namespace {

void note_start(const Inputs& inputs, const Accounts& accounts, std::span<const GroupQuota> quotas,
                Decisions& decisions) {
  for (AccountId id = 0; id < inputs.demand.submitters.size(); ++id) {
    const Account& account = accounts[id];
    decisions.submitters.push_back({account.group, account.standing.priority, account.standing.ceiling, account.usage});
  }
  for (policy::GroupId group = 0; group < quotas.size(); ++group) {
    decisions.groups.push_back({quotas[group].own, accounts.group_usage(group)});
  }
}

Refusal refusal_for(snapshot::Bar bar) {
  return {Cause::kConstraint,
          bar == snapshot::Bar::kJobConstraint ? "NEGOTIATOR_JOB_CONSTRAINT" : "NEGOTIATOR_SUBMITTER_CONSTRAINT"};
}

/// Adds a rejection for each ad of a submitter that has jobs left. `why(ad)` gives its refusal.
template <class Why>
void reject_rest(const Inputs& inputs, AccountId id, std::span<const std::uint32_t> jobs_left, const Why& why,
                 std::vector<Rejection>& rejections) {
  const std::vector<snapshot::Request>& requests = inputs.demand.submitters[id].requests;
  std::map<std::pair<std::uint32_t, snapshot::Bar>, std::size_t> known;
  for (std::uint32_t index = 0; index < requests.size(); ++index) {
    const snapshot::Request& request = requests[index];
    if (jobs_left[index] == 0) continue;
    const auto [entry, added] = known.try_emplace({request.ad, request.bar}, rejections.size());
    if (added)
      rejections.push_back(
          {id, index, 0, request.bar == snapshot::Bar::kNone ? why(request.ad) : refusal_for(request.bar)});
    rejections[entry->second].jobs += jobs_left[index];
  }
}

std::vector<Unserved> unserved(const Inputs& inputs, const Turns& turns, std::span<const Grant> grants,
                               const JobsLeft& left) {
  std::vector<Unserved> by_submitter(left.size());
  for (const Grant& grant : grants) {
    if (!grant.budget) by_submitter[grant.submitter].taken.push_back(grant.offer);
  }
  std::vector<bool> is_listed(inputs.demand.ads.size());
  for (AccountId id = 0; id < left.size(); ++id) {
    for (std::size_t index = 0; index < left[id].size(); ++index) {
      const snapshot::Request& request = inputs.demand.submitters[id].requests[index];
      if (left[id][index] == 0 || request.bar != snapshot::Bar::kNone || turns.refusal_of(request.ad) ||
          is_listed[request.ad])
        continue;
      is_listed[request.ad] = true;
      by_submitter[id].jobs.push_back(request.ad);
    }
  }
  return by_submitter;
}

/// What kept a submitter from getting to jobs that an offer would take.
Refusal limit_met(const Inputs& inputs, const Accounts& accounts, AccountId id, std::span<const double> allowed) {
  const Account& account = accounts[id];
  const auto spent = [&](double used, double most) { return used >= most || used + inputs.pool.least_weight > most; };
  if (account.standing.ceiling && spent(account.usage, *account.standing.ceiling)) return {Cause::kCeiling};
  if (!allowed.empty() && spent(accounts.group_usage(account.group), allowed[account.group])) {
    return {Cause::kGroupQuota, inputs.policy.groups[account.group].name};
  }
  return {Cause::kSubmitterLimit};
}

}  // namespace

JobsLeft all_jobs(const snapshot::Demand& demand) {
  JobsLeft left;
  for (const snapshot::Submitter& submitter : demand.submitters) {
    std::ranges::transform(submitter.requests, std::back_inserter(left.emplace_back()), &snapshot::Request::count);
  }
  return left;
}

Decisions negotiate(const Inputs& inputs, const plan::Engine& engine, const std::function<void()>& on_planned) {
  const std::vector<snapshot::Submitter>& submitters = inputs.demand.submitters;
  const std::vector<GroupQuota> quotas = assign_quotas(inputs.policy, inputs.pool.weight_for_quotas);
  Accounts accounts(inputs);
  Decisions decisions;
  note_start(inputs, accounts, quotas, decisions);
  if (inputs.pool.offers.empty() || inputs.demand.ads.empty()) {
    on_planned();
    const JobsLeft left = all_jobs(inputs.demand);
    for (AccountId id = 0; id < submitters.size(); ++id) {
      reject_rest(inputs, id, left[id], [](std::uint32_t) { return Refusal(); }, decisions.rejections);
    }
    return decisions;
  }

  CycleAds ads(inputs, accounts, quotas);
  std::unique_ptr<SlotPicker> picker;
  std::unique_ptr<Leftovers> leftovers;
  engine.workers.run({[&] { picker = std::make_unique<SlotPicker>(inputs, accounts, ads, engine); },
                      [&] { leftovers = std::make_unique<Leftovers>(inputs); }});
  on_planned();

  Turns turns(inputs, accounts, *picker);
  FairShare fair_share(inputs, accounts, turns);
  std::vector<double> allowed;
  if (inputs.policy.groups.has_named_groups()) {
    allowed = serve_groups(inputs, quotas, accounts, fair_share);
  } else {
    std::vector<Entrant> everybody = all_entrants(inputs.demand);
    fair_share.serve(everybody, Share());
  }

  decisions.grants = turns.take_grants();
  JobsLeft left = turns.take_jobs_left();
  leftovers->fill(engine.workers, decisions.grants, left);
  const auto obstacles = picker->obstacles(unserved(inputs, turns, decisions.grants, left));
  for (AccountId id = 0; id < submitters.size(); ++id) {
    const auto why = [&](std::uint32_t ad) {
      const std::optional<Refusal>& recorded = turns.refusal_of(ad);
      return recorded ? *recorded : obstacles[ad].value_or(limit_met(inputs, accounts, id, allowed));
    };
    reject_rest(inputs, id, left[id], why, decisions.rejections);
  }
  decisions.reference_pairs = picker->reference_pairs();
  return decisions;
}

}  // namespace updraft::cycle
