#include "matchmaker/negotiation/allocator/match_list.hpp"

#include <algorithm>
#include <utility>

namespace updraft::negotiation {
namespace {

constexpr auto kFollows = [](const kernels::Ranked& a, const kernels::Ranked& b) { return kernels::Precedes()(b, a); };

}  // namespace

MatchList::MatchList(plan::Ranking& ranking, AutoclusterId job, kernels::SlotSet slots, kernels::SlotSet likely)
    : slots_(std::move(slots)), ranking_(&ranking), job_(job), likely_(std::move(likely)) {}

MatchList::MatchList(plan::Ranking& ranking, AutoclusterId job, kernels::SlotSet among)
    : slots_(std::move(among)), all_match_(false), ranking_(&ranking), job_(job) {}

MatchList::MatchList(kernels::SlotSet slots, Best best)
    : slots_(std::move(slots)), best_(std::move(best)), unfetched_(slots_) {}

const kernels::SlotSet& MatchList::slots() {
  if (!std::exchange(all_match_, true)) {
    likely_ = slots_;
    slots_ = ranking_->matrix().passing(plan::Matrix::kMatches, job_, likely_);
  }
  return slots_;
}

std::optional<std::uint32_t> MatchList::pop() {
  if (slots_.empty()) return std::nullopt;
  const std::optional<std::uint32_t> slot = ranking_ == nullptr ? first_of_entries() : first_in_order();
  if (slot) {
    slots_.erase(*slot);
    ++popped_;
  }
  return slot;
}

bool MatchList::has_top() {
  constexpr std::array<std::size_t, 4> kDepths = {2, 16, kernels::kMaxTop, SIZE_MAX};
  if (!heap_.empty()) return true;
  unfetched_ &= slots_;
  if (unfetched_.empty()) return false;
  heap_ = best_(unfetched_, kDepths.at(fetches_++));
  for (const kernels::Ranked& entry : heap_) unfetched_.erase(entry.slot);
  std::ranges::make_heap(heap_, kFollows);
  return true;
}

void MatchList::drop_top() {
  std::ranges::pop_heap(heap_, kFollows);
  heap_.pop_back();
}

std::uint32_t MatchList::first_of_entries() {
  while (true) {
    const bool is_in_heap = front_.empty() && has_top();
    auto& line = front_.empty() ? back_ : front_;
    const std::uint32_t slot = (is_in_heap ? heap_.front() : line.front()).slot;
    is_in_heap ? drop_top() : line.pop_front();
    if (slots_.contains(slot)) return slot;
  }
}

std::optional<std::uint32_t> MatchList::first_in_order() {
  while (true) {
    rest_ = {std::ranges::find_if(rest_, [&](std::uint32_t slot) { return slots_.contains(slot); }), rest_.end()};
    if (!rest_.empty()) return rest_.front();
    const std::size_t wanted = 1 + 4 * popped_;
    order_ = all_match_ ? ranking_->best_first(job_, slots_, likely_, wanted)
                        : ranking_->best_matching_first(job_, slots_, wanted);
    if (order_.all.empty()) return std::nullopt;
    rest_ = order_.all;
  }
}

void MatchList::put_back(const kernels::Ranked& entry, const std::function<bool(std::uint32_t)>& belongs) {
  const auto is_beaten = [&](const kernels::Ranked& other) {
    return std::ranges::lexicographical_compare(other.keys, entry.keys);
  };
  const auto stops_it = [&](const kernels::Ranked& other) {
    if (is_beaten(other) || !slots_.contains(other.slot)) return false;
    if (!belongs(other.slot)) slots_.erase(other.slot);
    return slots_.contains(other.slot);
  };
  const auto in_front = std::ranges::find_if(front_, stops_it);
  bool is_stopped = in_front != front_.end();
  while (!is_stopped && has_top() && !is_beaten(heap_.front())) {
    is_stopped = stops_it(heap_.front());
    if (!is_stopped) drop_top();
  }
  is_stopped ? front_.insert(in_front, entry) : back_.insert(std::ranges::find_if(back_, stops_it), entry);
  slots_.insert(entry.slot);
}

}  // namespace updraft::negotiation
