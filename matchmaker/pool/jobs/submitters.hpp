// Whose each job is, and what each submitter's jobs at each schedd weigh.
#pragma once

#include "matchmaker/policy/policy.hpp"
#include "matchmaker/pool/jobs/demand.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::pool {

/// The jobs of one submitter at one schedd.
struct SubmitterJobs {
  std::uint32_t submitter = 0;
  std::uint32_t schedd = 0;
  std::vector<std::uint32_t> idle_jobs{};
  std::vector<std::uint32_t> running_jobs{};
  double idle_weight = 0;
  double running_weight = 0;
  Exclusion exclusion = Exclusion::kNone;  ///< By what its submitter ad says.
};

/// As a schedd weighs a job: by `SCHEDD_SLOT_WEIGHT`, or else as a slot of just the requested size.
[[nodiscard]] plan::ValueColumn job_weights(const ads::AdList& jobs, const policy::Policy& policy,
                                            classad::EvalGlobals globals);

/// For a demand from schedds, which cut each job's weight to an integer: 12 jobs that weigh 0.5 would ask for nothing.
void restore_fractions(Demand& demand, const Pool& pool, const policy::Policy& policy, classad::EvalGlobals globals);

/// Sorts out `jobs`, of which the first `idle` are idle and the rest running, by submitter and then by schedd.
/// Fills in the names of `demand`.
[[nodiscard]] std::vector<SubmitterJobs> sort_out(const ads::AdList& jobs, std::size_t idle,
                                                  const policy::Policy& policy, classad::EvalGlobals globals,
                                                  Demand& demand);

/// Tests `SkipMatchmaking` and the submitter constraint on each submitter's ad or, failing that, on what its
/// jobs tell of one.
void exclude_submitters(std::span<SubmitterJobs> holdings, const Demand& demand, const ads::AdList& submitter_ads,
                        const policy::Policy& policy, classad::EvalGlobals globals);

}  // namespace updraft::pool
