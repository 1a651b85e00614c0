#pragma once

#include "host/plan/matrix.hpp"

namespace updraft::plan {

/// Finds a job's best slots without keeping a matrix of ranks.
///
/// An order that many jobs share is sorted once. For the others, the kernels give the best few slots of the next
/// batch of jobs, over the slots that are still of use.
class Ranking {
 public:
  using Slots = std::shared_ptr<const std::vector<std::uint32_t>>;

  explicit Ranking(Matrix& matrix) : matrix_(matrix), sorted_(matrix.plan().orders.size()) {}

  /// A start of the job's order that has at least one of `candidates`, which must match and not be empty. It may
  /// have other slots too. The jobs that follow are likely to choose within `likely`, which includes the candidates.
  /// `wanted` says how many slots the caller may need.
  [[nodiscard]] Slots best_first(std::uint32_t job, const kernels::SlotSet& candidates, const kernels::SlotSet& likely,
                                 std::size_t wanted);

 private:
  [[nodiscard]] bool is_shared(std::uint32_t job) const;
  Slots sorted(std::uint32_t job, const kernels::SlotSet& slots);
  Slots from_batch(std::uint32_t job, const kernels::SlotSet& candidates) const;
  void fill_batch(std::uint32_t first_job, const kernels::SlotSet& likely);

  Matrix& matrix_;
  std::vector<Slots> sorted_;  // By order.
  std::vector<std::uint32_t> batch_jobs_;
  kernels::SlotSet batch_slots_;
  std::vector<kernels::Pick> batch_picks_;
};

}  // namespace updraft::plan
