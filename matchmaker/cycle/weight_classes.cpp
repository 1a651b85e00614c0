#include "matchmaker/cycle/weight_classes.hpp"

#include <algorithm>

namespace updraft::cycle {

WeightClasses::WeightClasses(std::span<const snapshot::Offer> offers) : offers_(offers), weights_(offers.size()) {
  std::ranges::transform(offers, weights_.begin(), &snapshot::Offer::weight);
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
    entry->second =
        kernels::SlotSet::where(offers_.size(), [&](std::size_t offer) { return fits_now(offers_[offer].weight); });
  }
  return entry->second;
}

}  // namespace updraft::cycle
