#pragma once

#include "host/plan/engine/matrix.hpp"

namespace updraft::plan {

/// A slot, and its first key for a job.
struct Pick {
  double key;
  std::uint32_t slot;
};

/// `requirements()` and `job_rank()`, and nothing else: a match without priorities or policy.
[[nodiscard]] Questions plain_match();

/// For each job, its best `k` matching slots with their first keys, best first. The matrix must have one key.
[[nodiscard]] std::vector<std::vector<Pick>> best_matches(Matrix& matrix, std::span<const std::uint32_t> jobs,
                                                          std::size_t k);

}  // namespace updraft::plan
