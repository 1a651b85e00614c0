#pragma once

#include "host/plan/engine/matrix.hpp"
#include "matchmaker/accounting/priorities.hpp"
#include "matchmaker/negotiation/decisions.hpp"
#include "matchmaker/pool/jobs/demand.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::negotiation {

/// How much a cycle records beside its matches. A reason is the last that HTCondor would log, and a cause is what still
/// binds at the end.
enum class Detail : std::uint8_t { kMatches, kReasons, kCauses };

/// The jobs of one of the demand's ads.
struct Watched {
  SubmitterId submitter;
  AutoclusterId ad;
};

/// All that a cycle's decisions depend on.
struct Inputs {
  const pool::Pool& pool;
  const pool::Demand& demand;
  const policy::Policy& policy;
  const accounting::SubmitterPriorities& priorities;
  classad::EvalGlobals globals;
  const shares::UsageHistories* histories = nullptr;
  Detail detail = Detail::kReasons;
  std::optional<Watched> watched{};

  [[nodiscard]] bool wants_reasons() const { return detail != Detail::kMatches; }
  [[nodiscard]] pool::RequestEvaluator evaluator() const { return {pool.resources, policy, globals}; }
  /// The ad, among the demand's, of one of a submitter's requests.
  [[nodiscard]] AutoclusterId ad_of(SubmitterId submitter, std::uint32_t request) const {
    return demand.submitters[submitter].requests[request].ad;
  }
  [[nodiscard]] ads::ListedAd job_of(SubmitterId submitter, std::uint32_t request) const {
    return demand.ads.ad(ad_of(submitter, request));
  }
};

/// A submitter's record, or else a newcomer's.
[[nodiscard]] accounting::SubmitterPriority priority_record_of(const Inputs& inputs, const std::string& name);

/// By submitter and request.
using JobsLeft = std::vector<std::vector<std::uint32_t>>;

[[nodiscard]] JobsLeft all_jobs(const pool::Demand& demand);

/// Calls `visit(submitter, index, request)` for each request that may still be served.
template <class Visit>
void for_each_waiting(const pool::Demand& demand, const JobsLeft& left, const Visit& visit) {
  for (SubmitterId id{}; id < demand.submitters.size(); ++id) {
    const pool::Submitter& submitter = demand.submitters[id];
    for (std::uint32_t index = 0; index < submitter.requests.size(); ++index) {
      if (left[id][index] > 0 && submitter.requests[index].exclusion == pool::Exclusion::kNone)
        visit(id, index, submitter.requests[index]);
    }
  }
}

using pool::DynamicSlotSize;

/// Of the job of one of the submitter's requests.
[[nodiscard]] DynamicSlotSize dynamic_size_of(const Inputs& inputs, const Match& match, std::uint32_t request);

/// The weight of the slots that will be claimed on a match, if the jobs stay as they are.
[[nodiscard]] double expected_weight(const Inputs& inputs, const Match& match);

}  // namespace updraft::negotiation
