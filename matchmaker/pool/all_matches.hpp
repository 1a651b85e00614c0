#pragma once

#include "host/plan/engine/best_matches.hpp"
#include "matchmaker/pool/identity.hpp"

namespace updraft::pool {

struct JobMatches {
  JobId job;
  std::string_view schedd;  ///< Empty unless it takes that to tell jobs apart.
  std::span<const plan::Pick> picks;
};

/// The slots that each job matches, whatever its status and theirs.
class AllMatches {
 public:
  AllMatches(const plan::MatchInputs& match_inputs, kernels::Workers& workers);

  /// Gives `take` the jobs by id, with the best `k` slots of each. They come in batches, since there may be more pairs
  /// than fit in memory. Returns those that the reference evaluator took.
  std::size_t list(std::size_t k, const plan::Engine& engine,
                   const std::function<void(std::span<const JobMatches>)>& take) const;

  [[nodiscard]] const base::Diagnostics& warnings() const { return warnings_; }

 private:
  ads::AdList slots_;
  classad::EvalGlobals globals_;
  std::vector<JobId> ids_;  // Sorted, as are the jobs from here on.
  Names schedds_{{}, {}};
  plan::EquivalenceClasses autoclusters_{0};
  ads::AdList representatives_;
  base::Diagnostics warnings_;
};

}  // namespace updraft::pool
