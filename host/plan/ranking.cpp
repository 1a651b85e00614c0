#include "host/plan/ranking.hpp"

#include <algorithm>

namespace updraft::plan {
namespace {

using kernels::SlotSet;

constexpr std::size_t kBatchDepth = 8;

Ranking::Slots slots_of(std::span<const kernels::Pick> picks) {
  auto slots = std::make_shared<std::vector<std::uint32_t>>();
  for (const kernels::Pick& pick : picks) {
    if (pick.slot != kernels::kNoSlot) slots->push_back(pick.slot);
  }
  return slots;
}

}  // namespace

/// One sort costs about as much as the best few slots for this many jobs.
bool Ranking::is_shared(std::uint32_t job) const {
  constexpr std::uint32_t kLeastJobs = 64;
  constexpr std::size_t kFewOrders = 4;
  const RowOrder& order = matrix_.order_of(job);
  return !order.any_deferred && (order.jobs >= kLeastJobs || sorted_.size() <= kFewOrders);
}

Ranking::Slots Ranking::best_first(std::uint32_t job, const SlotSet& candidates, const SlotSet& likely,
                                   std::size_t wanted) {
  if (is_shared(job)) {
    Slots& known = sorted_[matrix_.plan().order_of[job]];
    if (!known) known = sorted(job, matrix_.all_slots());
    return known;
  }
  if (matrix_.order_of(job).any_deferred || wanted > kernels::kMaxTop) return sorted(job, candidates);
  if (wanted <= kBatchDepth) {
    if (!std::ranges::binary_search(batch_jobs_, job)) fill_batch(job, likely);
    if (Slots slots = from_batch(job, candidates)) return slots;
  }
  return slots_of(matrix_.top({&job, 1}, candidates, wanted));
}

Ranking::Slots Ranking::sorted(std::uint32_t job, const SlotSet& slots) {
  auto order = std::make_shared<std::vector<std::uint32_t>>();
  for (const kernels::Ranked& entry : matrix_.ranked(job, slots)) order->push_back(entry.slot);
  return order;
}

/// Null if the batch did not look at all the candidates, or if all that it found are gone.
Ranking::Slots Ranking::from_batch(std::uint32_t job, const SlotSet& candidates) const {
  if (!candidates.is_within(batch_slots_)) return nullptr;
  const auto place = static_cast<std::size_t>(std::ranges::lower_bound(batch_jobs_, job) - batch_jobs_.begin());
  const Slots slots = slots_of(std::span(batch_picks_).subspan(place * kBatchDepth, kBatchDepth));
  return std::ranges::any_of(*slots, [&](std::uint32_t slot) { return candidates.contains(slot); }) ? slots : nullptr;
}

void Ranking::fill_batch(std::uint32_t first_job, const SlotSet& likely) {
  constexpr std::size_t kFirstBatch = 8;
  constexpr std::size_t kLargestBatch = 64;
  const bool goes_on = !batch_jobs_.empty() && first_job - batch_jobs_.back() <= kFirstBatch;
  const std::size_t length = goes_on ? std::clamp(2 * batch_jobs_.size(), kFirstBatch, kLargestBatch) : kFirstBatch;
  const std::size_t end = std::min<std::size_t>(first_job + length, matrix_.market().jobs.size());
  batch_jobs_.clear();
  for (std::uint32_t job = first_job; job < end; ++job) {
    const bool will_ask = job == first_job || !matrix_.is_known_to_match_nothing(job);
    if (will_ask && !is_shared(job) && !matrix_.order_of(job).any_deferred) batch_jobs_.push_back(job);
  }
  batch_slots_ = likely;
  batch_picks_ = matrix_.top(batch_jobs_, likely, kBatchDepth);
}

}  // namespace updraft::plan
