#pragma once

#include <functional>

#include "host/plan/matrix.hpp"
#include "matchmaker/accounting/ledger.hpp"
#include "matchmaker/cycle/decisions.hpp"
#include "matchmaker/snapshot/demand.hpp"
#include "matchmaker/snapshot/pool.hpp"

namespace updraft::cycle {

/// How much a cycle records beside its grants. A reason is the last that HTCondor would log, and a cause is what still
/// binds at the end.
enum class Detail : std::uint8_t { kGrants, kReasons, kCauses };

/// The jobs of one of the demand's ads.
struct Watched {
  SubmitterId submitter;
  AutoclusterId ad;
};

/// All that a cycle's decisions depend on.
struct Inputs {
  const snapshot::Pool& pool;
  const snapshot::Demand& demand;
  const policy::Policy& policy;
  const accounting::Ledger& ledger;
  classad::World world;
  const shares::Ledgers* partition_ledgers = nullptr;
  Detail detail = Detail::kReasons;
  std::optional<Watched> watched{};

  [[nodiscard]] bool wants_reasons() const { return detail != Detail::kGrants; }
  [[nodiscard]] snapshot::RequestEvaluator evaluator() const { return {pool.resources, policy, world}; }
  /// The ad, among the demand's, of one of a submitter's requests.
  [[nodiscard]] AutoclusterId ad_of(SubmitterId submitter, std::uint32_t request) const {
    return demand.submitters[submitter].requests[request].ad;
  }
  [[nodiscard]] ads::ListedAd job_of(SubmitterId submitter, std::uint32_t request) const {
    return demand.ads.ad(ad_of(submitter, request));
  }
};

/// A submitter's record, or else a newcomer's.
[[nodiscard]] accounting::Standing standing_of(const Inputs& inputs, const std::string& name);

/// By submitter and request.
using JobsLeft = std::vector<std::vector<std::uint32_t>>;

[[nodiscard]] JobsLeft all_jobs(const snapshot::Demand& demand);

/// Calls `visit(submitter, index, request)` for each request that may still be served.
template <class Visit>
void for_each_waiting(const snapshot::Demand& demand, const JobsLeft& left, const Visit& visit) {
  for (SubmitterId id{}; id < demand.submitters.size(); ++id) {
    const snapshot::Submitter& submitter = demand.submitters[id];
    for (std::uint32_t index = 0; index < submitter.requests.size(); ++index) {
      if (left[id][index] > 0 && submitter.requests[index].bar == snapshot::Bar::kNone)
        visit(id, index, submitter.requests[index]);
    }
  }
}

}  // namespace updraft::cycle
