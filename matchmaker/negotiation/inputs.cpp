#include "matchmaker/negotiation/inputs.hpp"

#include <algorithm>

#include "kernels/decay.hpp"

namespace updraft::negotiation {

JobsLeft all_jobs(const pool::Demand& demand) {
  JobsLeft left;
  for (const pool::Submitter& submitter : demand.submitters) {
    std::ranges::transform(submitter.requests, std::back_inserter(left.emplace_back()), &pool::Request::count);
  }
  return left;
}

accounting::SubmitterPriority priority_record_of(const Inputs& inputs, const std::string& name) {
  if (const auto record = inputs.priorities.find(name); record != inputs.priorities.end()) return record->second;
  const double factor = inputs.policy.factor_for_newcomer(name);
  return {kernels::kBestRealPriority * factor, factor, {}, 0};
}

}  // namespace updraft::negotiation
