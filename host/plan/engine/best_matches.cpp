#include "host/plan/engine/best_matches.hpp"

namespace updraft::plan {
namespace {

using Picks = std::vector<Pick>;

/// Dear clauses are tested on the best slots only, until so many have failed that it is cheaper to test them all.
Picks one_by_one(Matrix& matrix, std::uint32_t job, std::size_t k) {
  kernels::SlotSet slots = matrix.likely_passing(Matrix::kMatches, job, matrix.all_slots());
  Picks picks;
  if (const auto best = k <= kernels::kMaxTop / 2 ? matrix.top_of_one(job, slots, 2 * k) : std::nullopt) {
    for (const std::uint32_t slot : *best) {
      const auto entry = matrix.passes_dear_clauses(Matrix::kMatches, {job, slot})
                             ? matrix.keyed_by_programs({job, slot})
                             : std::nullopt;
      if (entry) picks.push_back({entry->keys[0], slot});
      if (picks.size() == k) return picks;
      slots.erase(slot);
    }
  }
  slots = matrix.passing_dear_clauses(Matrix::kMatches, job, std::move(slots));
  for (const kernels::Ranked& entry : matrix.ranked(job, slots, k - picks.size()))
    picks.push_back({entry.keys[0], entry.slot});
  return picks;
}

Picks picks_of(const kernels::Lists& list, const RowKey& key) {
  Picks picks;
  picks.reserve(list.k);
  for (std::size_t place = 0; place < list.k && list.slots[place] != kernels::kNoSlot; ++place) {
    picks.push_back({key.route == RowKey::Route::kUniform ? key.uniform : list.keys[place], list.slots[place]});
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
  std::vector<std::uint32_t> slots(for_kernels.size() * k);
  std::vector<double> keys(slots.size());
  const kernels::Lists lists{k, slots, keys};
  if (!for_kernels.empty()) matrix.top(for_kernels, matrix.all_slots(), lists);

  std::size_t row = 0;
  return base::mapped(jobs, [&](std::uint32_t job) {
    return kernels_suffice(job) ? picks_of(lists.of_rows(row++, 1), matrix.order_of(job).keys[0])
                                : one_by_one(matrix, job, k);
  });
}

}  // namespace updraft::plan
