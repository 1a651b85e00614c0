#include "matchmaker/simulate/machines.hpp"

#include <algorithm>
#include <variant>

namespace updraft::simulate {
namespace {

constexpr double kMebibytesInGibibyte = 1024;

pool::ConcurrencyDemand limits_of(const classad::Ad& job, const classad::Ad& slot, pool::RequestEvaluator& evaluator) {
  return pool::parse_concurrency_limits(evaluator.value_of("ConcurrencyLimits", job, slot).string_or(""));
}

}  // namespace

Machines::Machines(const pool::Pool& empty, const policy::Policy& policy, classad::EvalGlobals globals)
    : empty_(empty), policy_(policy), by_partition_(policy.partitions.size()) {
  pool::RequestEvaluator evaluator(empty.resources, policy, globals);
  for (std::uint32_t machine = 0; machine < empty.ads.size(); ++machine)
    machines_.push_back({{empty.candidates[machine], empty.ads.ad(machine), evaluator}, {}});
  for (const pool::CandidateSlot& candidate : empty.candidates) cores_ += candidate.cores;
  free_cores_ = cores_;
  for (std::uint32_t machine = 0; machine < empty.ads.size(); ++machine)
    machine_of_row_[empty.ads.row_in_table(machine)] = machine;
}

/// Gives `slots`, which are the ads of those `machines`, the present values of an attribute that jobs change.
void Machines::show(ads::AdList& slots, const classad::Name& attribute, std::span<const std::uint32_t> machines) const {
  const ads::Column* at_first = empty_.ads.column(attribute);
  if (at_first == nullptr) return;
  std::map<std::variant<double, const classad::Expr*>, ads::Code> known;
  std::vector<const classad::Expr*> definitions;
  std::vector<ads::Code> codes(machines.size());
  for (std::size_t slot = 0; slot < machines.size(); ++slot) {
    const classad::Expr* now = machines_[machines[slot]].ad.find(attribute);
    if (now == nullptr) now = at_first->definition(at_first->codes()[machines[slot]]);
    if (now == nullptr) continue;
    const auto [entry, added] = now->value.is_number() ? known.try_emplace(now->value.as_real(), known.size() + 1)
                                                       : known.try_emplace(now, known.size() + 1);
    if (added) {  // A copy, since the machine's own changes as jobs start.
      classad::Expr* copy = slots.arena().keep(*now);
      copy->children = slots.arena().keep_all(now->children);
      definitions.push_back(copy);
    }
    codes[slot] = entry->second;
  }
  slots.add(attribute, std::move(codes), definitions);
}

driver::InUse Machines::in_use() const { return {all_.usage, base::mapped(by_partition_, &Claims::holdings)}; }

std::size_t Machines::most_starts() const {
  return has_light_jobs_ ? SIZE_MAX : static_cast<std::size_t>(std::max(free_cores_, 0.0)) + 1;
}

pool::Pool Machines::survey(classad::EvalGlobals globals) const {
  auto offered =
      ads::indices_where(machines_.size(), [&](std::uint32_t machine) { return !machines_[machine].is_claimed; });
  ads::AdList slots = empty_.ads.select(offered);
  for (const pool::Resource& resource : empty_.resources) {
    show(slots, resource.amount, offered);
    show(slots, resource.available, offered);
  }
  slots.keep_added();
  pool::Pool pool = pool::survey_pool(slots, policy_, globals);
  pool.concurrency = concurrency_;
  all_.add_to(pool, empty_);
  for (std::size_t index = 0; index < by_partition_.size(); ++index) {
    by_partition_[index].add_to(pool.partitions[index].pool, empty_.partitions[index].pool);
    pool.partitions[index].holdings = by_partition_[index].holdings;
  }
  return pool;
}

classad::AmendedAd Machines::ad_of(const Claim& claim, const classad::Ad& slot) const {
  classad::AmendedAd ad(slot);
  for (std::size_t place = 0; const std::uint32_t resource : empty_.candidates[claim.machine].resources)
    ad.set(empty_.resources[resource].amount, pool::as_value(claim.dynamic_slot.amounts[place++]));
  return ad;
}

std::optional<double> Machines::cores_if_reused(const Claim& claim, const classad::Ad& job,
                                                classad::EvalGlobals globals) const {
  pool::RequestEvaluator evaluator(empty_.resources, policy_, globals);
  const pool::CandidateSlot& candidate = empty_.candidates[claim.machine];
  const ads::ListedAd whole = empty_.ads.ad(claim.machine);
  const classad::AmendedAd slot = ad_of(claim, whole);
  const pool::SlotResources held(candidate, slot, evaluator);
  const pool::DynamicSlot wanted = held.wanted_by(job, slot, evaluator);
  const bool fits = held.has_room_for(wanted) && evaluator.value_of("Requirements", job, slot).is_true() &&
                    evaluator.value_of("Requirements", slot, job).is_true() &&
                    limits_of(job, slot, evaluator) == claim.limits;
  return fits ? std::optional(candidate.is_partitionable ? held.cores_in(wanted.amounts) : claim.cores) : std::nullopt;
}

std::optional<Claim> Machines::claim(const negotiation::Inputs& inputs, plan::Pair pair,
                                     const shares::Account& account) {
  Claim claim{machine_of_row_.at(inputs.pool.ads.row_in_table(pair.slot)), &account};
  const ads::ListedAd job = inputs.demand.ads.ad(pair.job);
  const ads::ListedAd slot = inputs.pool.ads.ad(pair.slot);
  pool::RequestEvaluator evaluator(empty_.resources, policy_, inputs.globals);
  std::optional<pool::DynamicSlot> taken = machines_[claim.machine].free.try_take(job, slot, evaluator);
  if (!taken) return std::nullopt;
  claim.dynamic_slot = *std::move(taken);
  const classad::AmendedAd dynamic_ad = ad_of(claim, slot);
  claim.cores = evaluator.value_of("Cpus", dynamic_ad, job).number_or(0);
  claim.size = {policy_.uses_slot_weights ? evaluator.weight_of(dynamic_ad) : 1,
                evaluator.value_of("Memory", dynamic_ad, job).number_or(0) / kMebibytesInGibibyte};
  claim.limits = limits_of(job, slot, evaluator);
  has_light_jobs_ = has_light_jobs_ || claim.cores < 1;
  count(claim, 1);
  return claim;
}

void Machines::release(const Claim& claim) {
  machines_[claim.machine].free.release(claim.dynamic_slot);
  count(claim, -1);
}

void Machines::count(const Claim& claim, double sign) {
  const pool::CandidateSlot& candidate = empty_.candidates[claim.machine];
  Machine& machine = machines_[claim.machine];
  machine.is_claimed = !candidate.is_partitionable && sign > 0;
  machine.free.show(machine.ad);
  for (const auto& [limit, amount] : claim.limits) concurrency_[limit] += sign * amount;
  free_cores_ -= sign * claim.cores;
  all_.count(claim, sign);
  if (!by_partition_.empty()) by_partition_[candidate.partition].count(claim, sign);
}

void Machines::Claims::count(const Claim& claim, double sign) {
  const auto& of_submitter = usage[claim.account->submitter] += {sign, sign * claim.size.weight};
  if (of_submitter.slots == 0) usage.erase(claim.account->submitter);
  const double of_weight = counts_by_weight[claim.size.weight] += sign;
  if (of_weight == 0) counts_by_weight.erase(claim.size.weight);
  holdings[*claim.account] += {sign * claim.size.weight, sign * claim.size.memory};
  const double of_account = counts_by_account[*claim.account] += sign;
  if (of_account == 0) holdings.erase(*claim.account);
}

void Machines::Claims::add_to(pool::Pool& pool, const pool::Pool& empty) const {
  pool.usage = usage;
  pool.weight_for_quotas = empty.weight_for_quotas;
  for (const auto& [weight, claims] : counts_by_weight) {
    pool.least_weight = pool.slots == 0 ? weight : std::min(pool.least_weight, weight);
    pool.weight += weight * claims;
    pool.slots += static_cast<std::size_t>(claims);
  }
}

}  // namespace updraft::simulate
