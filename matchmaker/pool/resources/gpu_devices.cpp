// Which GPUs, or other devices, a job takes out of a slot and gives back.
#include <algorithm>

#include "matchmaker/pool/resources/slot_resources.hpp"

namespace updraft::pool {
namespace {

bool selects_devices(const classad::Ad& job, const Resource& resource) {
  const classad::Expr* condition = job.find(resource.require);
  return condition != nullptr && !(condition->is(classad::Expr::Kind::kLiteral) && condition->value.is_undefined());
}

}  // namespace

bool SlotResources::has_devices(std::size_t place) const {
  return std::ranges::find(devices_, place, &Device::resource) != devices_.end();
}

bool SlotResources::is_choosy(const classad::Ad& job) const {
  return std::ranges::any_of(devices_,
                             [&](const Device& device) { return selects_devices(job, resource_at(device.resource)); });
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

void SlotResources::set_devices(std::span<const std::uint32_t> indices, bool is_free) {
  for (const std::uint32_t index : indices) devices_[index].is_free = is_free;
  for (std::vector<const classad::Expr*>& list : free_devices_) list.clear();
  for (const Device& device : devices_) {
    if (device.is_free) free_devices_[device.resource].push_back(device.ad);
  }
}

}  // namespace updraft::pool
