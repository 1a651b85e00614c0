#include "matchmaker/cycle/one_pool.hpp"

#include "matchmaker/cycle/group_rounds.hpp"
#include "matchmaker/cycle/quota_turns.hpp"
#include "matchmaker/cycle/reserved_limits.hpp"

namespace updraft::cycle {
namespace {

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
  if (account.standing.ceiling && spent(account.usage + account.awaited, *account.standing.ceiling))
    return {Cause::kCeiling};
  if (!allowed.empty() && spent(accounts.group_usage(account.group), allowed[account.group])) {
    return {Cause::kGroupQuota, inputs.policy.groups[account.group].name};
  }
  return {Cause::kSubmitterLimit};
}

/// One pool with offers and requests, from its plan to its reasons.
class PoolCycle {
 public:
  PoolCycle(const Inputs& inputs, Progress& progress, const plan::Engine& engine)
      : inputs_(inputs), progress_(progress), engine_(engine) {
    engine.workers.run(
        {[&] { picker_ = std::make_unique<SlotPicker>(inputs, accounts_, ads_, progress.concurrency, engine); },
         [&] { leftovers_ = std::make_unique<Leftovers>(inputs, progress.left, progress.granted); }});
  }

  Served serve(const PartitionInputs* partition) {
    Turns turns(inputs_, accounts_, *picker_, *leftovers_, progress_.left);
    const bool has_quotas = partition != nullptr && !std::holds_alternative<shares::CondorRules>(partition->rules);
    Served served;
    if (const std::optional<Watched>& watched = inputs_.watched)
      served.usable_by_watched = picker_->usable_by(*watched, !has_quotas);
    if (has_quotas) {
      Claimants claimants(inputs_, *partition, progress_.left, accounts_, picker_.get());
      served.grants = by_quotas(*partition, claimants, turns);
      if (inputs_.wants_reasons()) served.standings = claimants.standings(inputs_, *partition, progress_.left, engine_);
    } else if (partition != nullptr && inputs_.wants_reasons()) {
      Claimants claimants(inputs_, *partition, progress_.left, accounts_, picker_.get());
      served.grants = by_priorities(turns);
      for (Grant grant : served.grants) {
        grant.weight = expected_weight(inputs_, grant);
        claimants.credit(inputs_, grant);
      }
      served.standings = claimants.standings(inputs_, *partition, progress_.left, engine_);
    } else {
      served.grants = by_priorities(turns);
    }
    if (inputs_.wants_reasons()) served.refusals = refusals(turns, served.grants);
    served.entitlements = std::move(entitlements_);
    served.reference_pairs = picker_->reference_pairs();
    return served;
  }

 private:
  std::vector<Grant> by_priorities(Turns& turns) {
    FairShare fair_share(inputs_, accounts_, turns);
    if (inputs_.policy.groups.has_named_groups()) {
      allowed_ = serve_groups(inputs_, quotas_, accounts_, fair_share);
    } else {
      std::vector<Entrant> everybody = all_entrants(inputs_.demand);
      fair_share.serve(everybody, Share());
    }
    entitlements_ = fair_share.entitlements();
    std::vector<Grant> grants = turns.take_grants();
    leftovers_->fill(engine_.workers, grants);
    return grants;
  }

  /// The free offers go by quota. A slot that prefers a job to its present one is no matter of shares.
  std::vector<Grant> by_quotas(const PartitionInputs& partition, Claimants& claimants, Turns& turns) {
    picker_->withhold_held_offers();
    serve_by_quotas(inputs_, partition, claimants, turns);
    picker_->restore_held_offers();
    double no_pie = 0;
    for (const Entrant& entrant : picker_->any_held_offer() ? all_entrants(inputs_.demand) : std::vector<Entrant>()) {
      turns.take(entrant, {.limits = {}, .room = HUGE_VAL, .lenient = true, .group = {}, .quota = 0}, no_pie);
    }
    return turns.take_grants();
  }

  /// By ad, the limit that keeps its jobs from any slot, or from the free ones that they match.
  std::vector<std::optional<Refusal>> limits_at_the_end() {
    std::vector<std::optional<Refusal>> limits(inputs_.demand.ads.size());
    std::vector<bool> is_tested(limits.size());
    for_each_waiting(inputs_.demand, progress_.left,
                     [&](AccountId id, std::uint32_t, const snapshot::Request& request) {
                       if (is_tested[request.ad]) return;
                       is_tested[request.ad] = true;
                       SlotPicker::Prospects prospects = picker_->prospects_of(id, request.ad);
                       limits[request.ad] = std::move(prospects.limit);
                       if (prospects.free.empty()) return;
                       const Cause cause = !picker_->any_within_ceiling(request.ad, prospects.free) ? Cause::kCeiling
                                           : allowed_.empty() ? Cause::kSubmitterLimit
                                                              : Cause::kGroupQuota;
                       limits[request.ad] = {.cause = cause, .is_certain = true};
                     });
    return limits;
  }

  std::vector<Refusal> refusals(const Turns& turns, std::span<const Grant> grants) {
    const auto limits = inputs_.detail == Detail::kCauses ? limits_at_the_end() : std::vector<std::optional<Refusal>>();
    const auto obstacles = picker_->obstacles(unserved(inputs_, turns, grants, progress_.left));
    std::vector<Refusal> by_ad(obstacles.size());
    for (AccountId id = 0; id < inputs_.demand.submitters.size(); ++id) {
      const Refusal limit = limit_met(inputs_, accounts_, id, allowed_);
      for (const snapshot::Request& request : inputs_.demand.submitters[id].requests) {
        Refusal& refusal = by_ad[request.ad] =
            turns.refusal_of(request.ad).value_or(obstacles[request.ad].value_or(limit));
        if (limits.empty() || refusal.cause == Cause::kConcurrencyLimit || refusal.cause == Cause::kCap) continue;
        refusal = limits[request.ad].value_or(refusal.cause == Cause::kSubmitterLimit ? limit : refusal);
      }
    }
    mark_reserved_limits(inputs_, accounts_, allowed_, grants, by_ad);
    return by_ad;
  }

  const Inputs& inputs_;
  Progress& progress_;
  const plan::Engine& engine_;
  std::vector<GroupQuota> quotas_ = assign_quotas(inputs_.policy, inputs_.pool.weight_for_quotas);
  Accounts accounts_{inputs_};
  CycleAds ads_{inputs_, accounts_, quotas_};
  std::unique_ptr<SlotPicker> picker_;
  std::unique_ptr<Leftovers> leftovers_;
  std::vector<double> allowed_;  // By group.
  std::map<AccountId, Entitlement> entitlements_;
};

}  // namespace

Served serve_pool(const Inputs& inputs, const PartitionInputs* partition, Progress& progress,
                  const plan::Engine& engine, const std::function<void()>& on_planned) {
  if (!inputs.pool.offers.empty() && !inputs.demand.ads.empty()) {
    PoolCycle cycle(inputs, progress, engine);
    on_planned();
    return cycle.serve(partition);
  }
  on_planned();
  Served served{{}, std::vector<Refusal>(inputs.demand.ads.size())};
  if (partition != nullptr && inputs.wants_reasons()) {
    served.standings = Claimants(inputs, *partition, progress.left, Accounts(inputs), nullptr)
                           .standings(inputs, *partition, progress.left, engine);
  }
  return served;
}

}  // namespace updraft::cycle
