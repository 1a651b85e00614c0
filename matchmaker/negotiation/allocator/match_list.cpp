#include "matchmaker/negotiation/allocator/match_list.hpp"

#include <algorithm>
#include <utility>

namespace updraft::negotiation {

MatchList::MatchList(plan::Ranking& ranking, AutoclusterId job, kernels::SlotSet slots, kernels::SlotSet likely)
    : slots_(std::move(slots)), ranking_(&ranking), job_(job), likely_(std::move(likely)) {}

MatchList::MatchList(plan::Ranking& ranking, AutoclusterId job, kernels::SlotSet among)
    : slots_(std::move(among)), all_match_(false), ranking_(&ranking), job_(job) {}

MatchList::MatchList(std::span<const kernels::Ranked> entries, kernels::SlotSet slots)
    : slots_(std::move(slots)), entries_(entries.begin(), entries.end()) {}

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

std::uint32_t MatchList::first_of_entries() {
  while (!slots_.contains(entries_.front().slot)) entries_.pop_front();
  const std::uint32_t slot = entries_.front().slot;
  entries_.pop_front();
  return slot;
}

std::optional<std::uint32_t> MatchList::first_in_order() {
  while (true) {
    rest_ = {std::ranges::find_if(rest_, [&](std::uint32_t slot) { return slots_.contains(slot); }), rest_.end()};
    if (!rest_.empty()) return rest_.front();
    const std::size_t wanted = 1 + 4 * popped_;
    order_ = all_match_ ? ranking_->best_first(job_, slots_, likely_, wanted)
                        : ranking_->best_matching_first(job_, slots_, wanted);
    if (order_->empty()) return std::nullopt;
    rest_ = *order_;
  }
}

void MatchList::put_back(const kernels::Ranked& entry) {
  const auto stops_it = [&](const kernels::Ranked& other) {
    return slots_.contains(other.slot) && !std::ranges::lexicographical_compare(other.keys, entry.keys);
  };
  entries_.insert(std::ranges::find_if(entries_, stops_it), entry);
  slots_.insert(entry.slot);
}

}  // namespace updraft::negotiation
