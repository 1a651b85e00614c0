#include "matchmaker/negotiation/inputs.hpp"

#include <utility>

#include "kernels/decay.hpp"

namespace updraft::negotiation {

JobsLeft all_jobs(const pool::Demand& demand) {
  return base::mapped(demand.submitters,
                      [](const pool::Submitter& one) { return base::mapped(one.requests, &pool::Request::count); });
}

accounting::SubmitterPriority priority_record_of(const Inputs& inputs, const std::string& name) {
  if (const auto record = inputs.priorities.find(name); record != inputs.priorities.end()) return record->second;
  const double factor = inputs.policy.factor_for_newcomer(name);
  return {kernels::kBestRealPriority * factor, factor, {}, 0};
}

DynamicSlotSize dynamic_size_of(const Inputs& inputs, const Match& match, std::uint32_t request) {
  return inputs.evaluator().dynamic_size(inputs.pool.candidates[match.candidate],
                                         inputs.job_of(match.submitter, request), inputs.pool.ads.ad(match.candidate));
}

double expected_weight(const Inputs& inputs, const Match& match) {
  if (!inputs.pool.candidates[match.candidate].is_carved_by_startd()) return match.weight;
  std::uint32_t latest = match.request;
  double of_latest = dynamic_size_of(inputs, match, latest).weight;
  double weight = of_latest;
  for (const std::uint32_t request : match.also_starts) {
    if (std::exchange(latest, request) != request) of_latest = dynamic_size_of(inputs, match, request).weight;
    weight += of_latest;
  }
  return weight;
}

}  // namespace updraft::negotiation
