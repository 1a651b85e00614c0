#include "matchmaker/cycle/match_list.hpp"

#include <algorithm>

namespace updraft::cycle {

MatchList::MatchList(plan::Ranking& ranking, std::uint32_t job, kernels::SlotSet slots, kernels::SlotSet likely)
    : slots_(std::move(slots)), ranking_(&ranking), job_(job), likely_(std::move(likely)) {}

MatchList::MatchList(std::span<const kernels::Ranked> entries, kernels::SlotSet slots)
    : slots_(std::move(slots)), entries_(entries.begin(), entries.end()) {}

std::optional<std::uint32_t> MatchList::pop() {
  if (slots_.empty()) return std::nullopt;
  while (true) {
    const std::uint32_t slot = next_in_order();
    if (!slots_.contains(slot)) continue;
    slots_.erase(slot);
    ++popped_;
    return slot;
  }
}

std::uint32_t MatchList::next_in_order() {
  if (ranking_ == nullptr) {
    const std::uint32_t slot = entries_.front().slot;
    entries_.pop_front();
    return slot;
  }
  if (!order_ || position_ == order_->size()) {
    order_ = ranking_->best_first(job_, slots_, likely_, 1 + 4 * popped_);
    position_ = 0;
  }
  return (*order_)[position_++];
}

void MatchList::put_back(const kernels::Ranked& entry) {
  const auto stops_it = [&](const kernels::Ranked& other) {
    return slots_.contains(other.slot) && !std::ranges::lexicographical_compare(other.keys, entry.keys);
  };
  entries_.insert(std::ranges::find_if(entries_, stops_it), entry);
  slots_.insert(entry.slot);
}

}  // namespace updraft::cycle
