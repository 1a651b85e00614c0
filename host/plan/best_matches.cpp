#include "host/plan/best_matches.hpp"

namespace updraft::plan {
namespace {

using Picks = std::vector<kernels::Pick>;

Picks by_sorting(Matrix& matrix, std::uint32_t job, std::size_t k) {
  Picks picks;
  for (const kernels::Ranked& entry : matrix.ranked(job, matrix.passing(Matrix::kMatches, job, matrix.all_slots()))) {
    if (picks.size() < k) picks.push_back({entry.keys[0], entry.slot});
  }
  return picks;
}

}  // namespace

Questions plain_match() { return {{requirements()}, {job_rank()}}; }

std::vector<Picks> best_matches(Matrix& matrix, std::span<const std::uint32_t> jobs, std::size_t k) {
  const auto kernels_suffice = [&](std::uint32_t job) {
    return k <= kernels::kMaxTop && matrix.test_of(Matrix::kMatches, job).deferred.empty() &&
           !matrix.order_of(job).any_deferred;
  };
  std::vector<std::uint32_t> for_kernels;
  std::ranges::copy_if(jobs, std::back_inserter(for_kernels), kernels_suffice);
  const Picks tops = matrix.top(for_kernels, matrix.all_slots(), k);

  std::vector<Picks> result;
  std::span<const kernels::Pick> rest = tops;
  for (const std::uint32_t job : jobs) {
    if (!kernels_suffice(job)) {
      result.push_back(by_sorting(matrix, job, k));
      continue;
    }
    const auto own = rest.first(k);
    rest = rest.subspan(k);
    Picks& picks = result.emplace_back(own.begin(), std::ranges::find(own, kernels::kNoSlot, &kernels::Pick::slot));
    if (const RowKey& key = matrix.order_of(job).keys[0]; key.route == RowKey::Route::kUniform) {
      for (kernels::Pick& pick : picks) pick.key = key.uniform;
    }
  }
  return result;
}

}  // namespace updraft::plan
