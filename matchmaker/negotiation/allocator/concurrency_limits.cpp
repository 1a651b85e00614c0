#include "matchmaker/negotiation/allocator/concurrency_limits.hpp"

namespace updraft::negotiation {
namespace {

constexpr classad::Name kLimits = "ConcurrencyLimits";

}  // namespace

Concurrency::Concurrency(const Inputs& inputs, const CycleAds& ads, pool::ConcurrencyDemand& counts)
    : inputs_(inputs),
      ads_(ads),
      column_(ads.match_inputs().jobs.column(kLimits)),
      limits_(plan::evaluate_each(ads.match_inputs().jobs, kLimits.spelling(), inputs.globals)),
      slot_limits_(plan::evaluate_each(inputs.pool.ads, kLimits.spelling(), inputs.globals)),
      counts_(counts),
      evaluator_(inputs.globals) {}

bool Concurrency::depends_on_slot(AutoclusterId job) const {
  if (column_ == nullptr || limits_[job].is_string()) return false;
  const classad::Expr* definition = column_->definition(column_->codes()[job]);
  return definition != nullptr && !definition->is(classad::Expr::Kind::kLiteral);
}

const pool::ConcurrencyDemand& Concurrency::demand_of(plan::Pair pair) {
  const auto with_slot = [&](const classad::Ad& job, const classad::Ad& slot) {
    ++reference_pairs_;
    return evaluator_.evaluate(*job.find(kLimits), job, slot);
  };
  return parsed(
      (depends_on_slot(AutoclusterId(pair.job)) ? ads_.with_pair(pair, with_slot) : limits_[pair.job]).string_or(""));
}

const pool::ConcurrencyDemand& Concurrency::parsed(std::string_view limits) {
  auto known = demands_.find(limits);
  if (known == demands_.end()) known = demands_.emplace(limits, pool::parse_concurrency_limits(limits)).first;
  return known->second;
}

std::optional<std::string> Concurrency::exceeded_by(plan::Pair pair) {
  if (column_ == nullptr) return std::nullopt;
  for (const auto& [name, amount] : demand_of(pair)) {
    const auto [maximum, added] = maxima_.try_emplace(name);
    if (added) maximum->second = inputs_.policy.concurrency.of(name);
    if (counts_[name] + amount > maximum->second) return name;
  }
  return std::nullopt;
}

const plan::EquivalenceClasses& Concurrency::slot_classes() {
  if (slot_classes_) return *slot_classes_;
  plan::Binder binder(ads_.match_inputs());
  const plan::Reads& reads = binder.attribute(plan::Side::kJob, kLimits)->reads;
  return slot_classes_.emplace(classes_by(reads, plan::Side::kSlot, ads::all_indices(inputs_.pool.candidates.size())));
}

std::optional<std::string> Concurrency::drop_exceeding(AutoclusterId job, kernels::SlotSet& slots) {
  std::optional<std::string> first;
  if (!depends_on_slot(job)) return first;
  const plan::EquivalenceClasses& classes = slot_classes();
  std::vector<std::optional<bool>> exceeds(classes.size());
  slots.for_each<CandidateId>([&](CandidateId candidate) {
    std::optional<bool>& known = exceeds[classes.class_of()[candidate]];
    if (!known) {
      std::optional<std::string> limit = exceeded_by({job, candidate});
      known = limit.has_value();
      if (!first) first = std::move(limit);
    }
    if (*known) slots.erase(candidate);
  });
  return first;
}

void Concurrency::count(plan::Pair pair) {
  // For a job without the attribute HTCondor finds the slot's, and so counts the preempted job a second time.
  const bool has_own = column_ != nullptr && column_->codes()[pair.job] != ads::kAbsent;
  for (const auto& [name, amount] : has_own ? demand_of(pair) : parsed(slot_limits_[pair.slot].string_or("")))
    counts_[name] += amount;
}

}  // namespace updraft::negotiation
