#include "matchmaker/cycle/concurrency.hpp"

namespace updraft::cycle {
namespace {

constexpr classad::Name kLimits = "ConcurrencyLimits";

}  // namespace

Concurrency::Concurrency(const Inputs& inputs, const CycleAds& ads)
    : inputs_(inputs),
      ads_(ads),
      limits_(plan::evaluate_each(ads.market().jobs, kLimits, inputs.now)),
      counts_(inputs.pool.concurrency),
      evaluator_(inputs.now) {}

bool Concurrency::depends_on_slot(std::uint32_t job) const {
  if (limits_[job].is_string()) return false;
  const classad::Expr* definition = ads_.market().jobs.ad(job).find(kLimits);
  return definition != nullptr && !definition->is(classad::Expr::Kind::kLiteral);
}

const snapshot::ConcurrencyDemand& Concurrency::demand_of(plan::Pair pair) {
  const auto with_slot = [&](const classad::Ad& job, const classad::Ad& slot) {
    return evaluator_.evaluate(*job.find(kLimits), job, slot);
  };
  const std::string_view limits =
      (depends_on_slot(pair.job) ? ads_.with_pair(pair, with_slot) : limits_[pair.job]).string_or("");
  auto known = demands_.find(limits);
  if (known == demands_.end()) known = demands_.emplace(limits, snapshot::parse_concurrency_limits(limits)).first;
  return known->second;
}

std::optional<std::string> Concurrency::exceeded_by(plan::Pair pair) {
  for (const auto& [name, amount] : demand_of(pair)) {
    const auto [maximum, added] = maxima_.try_emplace(name);
    if (added) maximum->second = inputs_.policy.concurrency.of(name);
    if (counts_[name] + amount > maximum->second) return name;
  }
  return std::nullopt;
}

void Concurrency::count(plan::Pair pair) {
  for (const auto& [name, amount] : demand_of(pair)) counts_[name] += amount;
}

}  // namespace updraft::cycle
