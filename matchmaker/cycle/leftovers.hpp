#pragma once

#include "matchmaker/cycle/cycle.hpp"

namespace updraft::cycle {

/// Predicts the jobs that schedds will start on the rest of each partitionable slot, after the cycle.
///
/// A startd hands what a claim leaves back to the schedd, which claims again for the same submitter: each time for
/// its first idle job that fits and has no concurrency limits. The grant's budget bounds that.
class Leftovers {
 public:
  struct Terms;

  explicit Leftovers(const Inputs& inputs);
  Leftovers(const Leftovers&) = delete;
  Leftovers& operator=(const Leftovers&) = delete;
  ~Leftovers();

  /// Adds those jobs to the grants' `also_starts`, takes them from `left`, and sets `cores_to_go_on`.
  void fill(kernels::Workers& workers, std::span<Grant> grants, JobsLeft& left) const;

 private:
  const Inputs& inputs_;
  std::unique_ptr<Terms> terms_;  // Null if no slot can have leftovers.
};

}  // namespace updraft::cycle
