#include "matchmaker/pool/resources/slot_resources.hpp"

#include <algorithm>

namespace updraft::pool {

SlotResources::SlotResources(const Divisible& candidate, const classad::Ad& slot, RequestEvaluator& evaluator)
    : candidate_(&candidate),
      resources_(candidate.resources.empty() ? nullptr : &evaluator[0]),
      amounts_(candidate.resources.size()) {
  for (std::size_t place = 0; place < amounts_.size(); ++place) {
    const Resource& resource = resource_at(place);
    amounts_[place] = evaluator.value_of(resource.amount, slot, classad::Ad()).number_or(0);
    if (resource.is_cores) place_of_cores_ = place;
    // A list that does not add up to the amount cannot tell which device a job gets, so only the amount counts.
    const classad::Expr* list = slot.find(resource.available);
    if (list == nullptr || !list->is(classad::Expr::Kind::kList) ||
        static_cast<double>(list->children.size()) != amounts_[place])
      continue;
    for (const classad::Expr* ad : list->children) devices_.push_back({place, ad});
    free_devices_.resize(amounts_.size());
    free_devices_[place].assign(list->children.begin(), list->children.end());
  }
}

DynamicSlot SlotResources::wanted_by(const classad::Ad& job, const classad::Ad& slot,
                                     RequestEvaluator& evaluator) const {
  const auto taken = [&](std::uint32_t resource) { return evaluator.taken(*candidate_, resource, job, slot); };
  DynamicSlot wanted{base::mapped(candidate_->resources, taken)};
  pick_devices(wanted, job, slot, evaluator);
  return wanted;
}

bool SlotResources::lacks(std::size_t place, const DynamicSlot& wanted) const {
  const double amount = wanted.amounts[place];
  const auto picked =
      std::ranges::count(wanted.devices, place, [&](std::uint32_t index) { return devices_[index].resource; });
  const bool fits = amount >= 0 && amount <= amounts_[place];
  return !fits || (has_devices(place) && static_cast<double>(picked) + 1 <= amount);
}

bool SlotResources::has_room_for(const DynamicSlot& wanted) const {
  for (std::size_t place = 0; place < amounts_.size(); ++place) {
    if (lacks(place, wanted)) return false;
  }
  return true;
}

std::optional<DynamicSlot> SlotResources::try_take(const classad::Ad& job, const classad::Ad& slot,
                                                   RequestEvaluator& evaluator) {
  DynamicSlot wanted = wanted_by(job, slot, evaluator);
  if (!has_room_for(wanted)) return std::nullopt;
  take(wanted);
  return wanted;
}

void SlotResources::count(const DynamicSlot& taken, double sign) {
  for (std::size_t place = 0; place < amounts_.size(); ++place) amounts_[place] += sign * taken.amounts[place];
  if (!taken.devices.empty()) set_devices(taken.devices, sign > 0);
}

void SlotResources::show(classad::AmendedAd& slot) const {
  for (std::size_t place = 0; place < amounts_.size(); ++place) {
    slot.set(resource_at(place).amount, as_value(amounts_[place]));
    if (has_devices(place)) slot.set_list(resource_at(place).available, free_devices_[place]);
  }
}

}  // namespace updraft::pool
