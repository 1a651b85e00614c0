#include "matchmaker/snapshot/slot_resources.hpp"

#include <algorithm>

namespace updraft::pool {
namespace {

bool selects_devices(const classad::Ad& job, const Resource& resource) {
  const classad::Expr* condition = job.find(resource.require);
  return condition != nullptr && !(condition->is(classad::Expr::Kind::kLiteral) && condition->value.is_undefined());
}

}  // namespace

SlotResources::SlotResources(const Divisible& candidate, const classad::Ad& slot, RequestEvaluator& evaluator)
    : candidate_(&candidate),
      pools_(candidate.resources.empty() ? nullptr : &evaluator[0]),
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

bool SlotResources::has_devices(std::size_t place) const {
  return std::ranges::find(devices_, place, &Device::resource) != devices_.end();
}

bool SlotResources::is_choosy(const classad::Ad& job) const {
  return std::ranges::any_of(devices_,
                             [&](const Device& device) { return selects_devices(job, resource_at(device.resource)); });
}

DynamicSlot SlotResources::wanted_by(const classad::Ad& job, const classad::Ad& slot,
                                     RequestEvaluator& evaluator) const {
  DynamicSlot wanted;
  for (const std::uint32_t resource : candidate_->resources)
    wanted.amounts.push_back(evaluator.taken(*candidate_, resource, job, slot));
  pick_devices(wanted, job, slot, evaluator);
  return wanted;
}

void SlotResources::pick_devices(DynamicSlot& wanted, const classad::Ad& job, const classad::Ad& slot,
                                 RequestEvaluator& evaluator) const {
  wanted.devices.clear();
  double picked = 0;
  for (std::uint32_t index = 0; index < devices_.size(); ++index) {
    const Device& device = devices_[index];
    if (index > 0 && device.resource != devices_[index - 1].resource) picked = 0;
    if (!device.is_free || picked + 1 > wanted.amounts[device.resource]) continue;
    if (const Resource& resource = resource_at(device.resource); selects_devices(job, resource)) {
      classad::AmendedAd with_it_alone(slot);
      with_it_alone.set_list(resource.available, {&device.ad, 1});
      if (!evaluator.evaluator().evaluate(*resource.passing_devices, job, with_it_alone).is_true()) continue;
    }
    wanted.devices.push_back(index);
    ++picked;
  }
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
  if (taken.devices.empty()) return;
  for (const std::uint32_t index : taken.devices) devices_[index].is_free = sign > 0;
  for (std::vector<const classad::Expr*>& list : free_devices_) list.clear();
  for (const Device& device : devices_) {
    if (device.is_free) free_devices_[device.resource].push_back(device.ad);
  }
}

void SlotResources::show(classad::AmendedAd& slot) const {
  for (std::size_t place = 0; place < amounts_.size(); ++place) {
    slot.set(resource_at(place).amount, as_value(amounts_[place]));
    if (has_devices(place)) slot.set_list(resource_at(place).available, free_devices_[place]);
  }
}

}  // namespace updraft::pool
