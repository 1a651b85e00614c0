#include "host/plan/engine/ranking.hpp"

#include <algorithm>
#include <utility>

namespace updraft::plan {
namespace {

using kernels::SlotSet;
using enum Order;

Ranking::Slots copy_of(Shortlists::List list) {
  return {std::make_shared<std::vector<std::uint32_t>>(list.begin(), list.end())};
}

}  // namespace

Ranking::Ranking(Matrix& matrix)
    : matrix_(matrix), sorted_(matrix.plan().orders.size()), lists_(matrix, [this](std::uint32_t job) {
        return has_own_order_in_kernels(job) && !matrix_.is_known_to_match_nothing(job);
      }) {}

/// One sort costs about as much as the best few slots for this many jobs.
bool Ranking::is_shared(std::uint32_t job) const {
  constexpr std::uint32_t kLeastJobs = 64;
  constexpr std::size_t kFewOrders = 4;
  const RowOrder& order = matrix_.order_of(job);
  return !order.any_deferred && (order.jobs >= kLeastJobs || sorted_.size() <= kFewOrders);
}

bool Ranking::has_own_order_in_kernels(std::uint32_t job) const {
  return !is_shared(job) && !matrix_.order_of(job).any_deferred;
}

bool Ranking::needs_no_row(std::uint32_t job) const {
  return has_own_order_in_kernels(job) && matrix_.test_of(Matrix::kMatches, job).deferred.empty();
}

bool Ranking::suits_a_batch(std::size_t wanted) const { return wanted <= matrix_.batch_size().depth; }

/// It spares the caller a long search through slots that have been taken, or that are not for this job.
Ranking::Slots Ranking::shared_first(std::uint32_t job, const SlotSet& candidates) {
  constexpr std::size_t kShortSearch = 64;
  std::unique_ptr<Shared>& shared = sorted_[matrix_.plan().order_of[job]];
  if (!shared) shared = std::make_unique<Shared>(Shared{sorted(job, matrix_.all_slots())});
  const std::span<const std::uint32_t> all = shared->slots.all;
  if (std::exchange(shared->reopenings, matrix_.reopenings()) != matrix_.reopenings()) shared->closed = 0;
  while (shared->closed < all.size() && !matrix_.open_slots().contains(all[shared->closed])) ++shared->closed;
  const std::span<const std::uint32_t> rest = all.subspan(shared->closed);
  const auto is_candidate = [&](std::uint32_t slot) { return candidates.contains(slot); };
  if (std::ranges::any_of(rest.first(std::min(rest.size(), kShortSearch)), is_candidate))
    return {shared->slots.owner, rest};
  auto few = std::make_shared<std::vector<std::uint32_t>>();
  const bool are_many =
      candidates.any_of([&](std::uint32_t slot) { return few->push_back(slot), few->size() > kShortSearch; });
  if (are_many) return {shared->slots.owner, rest};
  if (shared->places.empty()) {
    shared->places.resize(all.size());
    for (std::uint32_t place = 0; place < all.size(); ++place) shared->places[all[place]] = place;
  }
  std::ranges::sort(*few, {}, [&](std::uint32_t slot) { return shared->places[slot]; });
  return {few};
}

Ranking::Slots Ranking::best_first(std::uint32_t job, const SlotSet& candidates, const SlotSet& likely,
                                   std::size_t wanted) {
  if (is_shared(job)) return shared_first(job, candidates);
  if (wanted > kernels::kMaxTop) return sorted(job, candidates);
  if (suits_a_batch(wanted) && !matrix_.order_of(job).any_deferred) {
    if (const auto list = lists_.known(job, candidates, kBestFirst)) return copy_of(*list);
    static_cast<void>(lists_.find(job, likely, kBestFirst));
    if (const auto list = lists_.known(job, candidates, kBestFirst)) return copy_of(*list);
  }
  return top_of_one(job, candidates, wanted);
}

Ranking::Slots Ranking::best_matching_first(std::uint32_t job, const SlotSet& among, std::size_t wanted) {
  if (matrix_.is_known_to_match_nothing(job)) return copy_of({});
  if (suits_a_batch(wanted)) return copy_of(lists_.find(job, among, kBestFirst));
  if (wanted > kernels::kMaxTop) return sorted(job, matrix_.passing(Matrix::kMatches, job, among));
  return top_of_one(job, among, wanted);
}

bool Ranking::matches_any(std::uint32_t job, const SlotSet& among, const SlotSet& likely) {
  if (matrix_.is_known_to_match_nothing(job)) return false;
  if (const auto list = lists_.known(job, among, kAny)) return !list->empty();
  return !lists_.find(job, likely, kAny).empty() && !lists_.find(job, among, kAny).empty();
}

Ranking::Slots Ranking::sorted(std::uint32_t job, const SlotSet& slots, std::size_t most) {
  auto order = std::make_shared<std::vector<std::uint32_t>>();
  for (const kernels::Ranked& entry : matrix_.ranked(job, slots, most)) order->push_back(entry.slot);
  return {order};
}

Ranking::Slots Ranking::top_of_one(std::uint32_t job, const SlotSet& among, std::size_t wanted) {
  constexpr std::size_t kWorthItsKeys = 64;  // Sorting so many costs little beside evaluating the keys of all.
  const std::optional<std::vector<std::uint32_t>> slots =
      matrix_.top_of_one(job, among, std::max<std::size_t>(wanted, matrix_.batch_size().depth));
  return slots ? copy_of(*slots) : sorted(job, among, std::max(wanted, kWorthItsKeys));
}

}  // namespace updraft::plan
