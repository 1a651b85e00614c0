#include "matchmaker/cycle/inputs.hpp"

#include <algorithm>

#include "kernels/decay.hpp"

namespace updraft::cycle {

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

}  // namespace updraft::cycle
