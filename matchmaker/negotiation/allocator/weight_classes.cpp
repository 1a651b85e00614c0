#include "matchmaker/negotiation/allocator/weight_classes.hpp"

#include <algorithm>

namespace updraft::negotiation {

WeightClasses::WeightClasses(std::span<const pool::CandidateSlot> candidates)
    : candidates_(candidates), weights_(base::mapped(candidates, &pool::CandidateSlot::weight)) {
  std::ranges::sort(weights_);
  weights_.erase(std::ranges::unique(weights_).begin(), weights_.end());
}

const kernels::SlotSet& WeightClasses::fitting(double used, double limit) {
  constexpr std::size_t kMostKept = 1024;
  const auto fits_now = [&](double weight) { return fits(weight, used, limit); };
  const auto count = static_cast<std::size_t>(std::ranges::partition_point(weights_, fits_now) - weights_.begin());
  if (lightest_.size() > kMostKept) lightest_.clear();
  const auto [entry, added] = lightest_.try_emplace(count);
  if (added) {
    entry->second = kernels::SlotSet::where(
        candidates_.size(), [&](std::size_t candidate) { return fits_now(candidates_[candidate].weight); });
  }
  return entry->second;
}

const WeightClasses::Divided& WeightClasses::divided(const kernels::SlotSet& slots, double used, double limit) {
  if (last_asked_ == std::tie(used, limit, slots)) return last_divided_;
  last_asked_ = std::tie(used, limit, slots);
  const kernels::SlotSet& light = fitting(used, limit);
  (last_divided_.fitting = slots) &= light;
  (last_divided_.too_heavy = slots) -= light;
  return last_divided_;
}

}  // namespace updraft::negotiation
