#include "kernels/cpu/part.hpp"

#include "kernels/cpu/zones.hpp"

namespace updraft::kernels::cpu {

Part::Part(const Problem& problem, SlotSet slots, std::optional<std::uint32_t> zoned_for)
    : is_zoned_(zoned_for), slots_(std::move(slots)), lane_of_slot_(problem.slots), last_slots_(slots_) {
  slots_.for_each([&](std::uint32_t slot) { slot_of_lane_.push_back(slot); });
  if (zoned_for) sort_into_zones(problem, *zoned_for, slot_of_lane_);
  for (std::uint32_t lane = 0; lane < slot_of_lane_.size(); ++lane) lane_of_slot_[slot_of_lane_[lane]] = lane;
  last_lanes_ = SlotSet::all(slot_of_lane_.size());
}

/// From one call to the next mostly only a few slots go, so only those are looked up.
const SlotSet& Part::lanes_of(const SlotSet& slots) {
  (slots - last_slots_).for_each([&](std::uint32_t slot) { last_lanes_.insert(lane_of_slot_[slot]); });
  (last_slots_ - slots).for_each([&](std::uint32_t slot) { last_lanes_.erase(lane_of_slot_[slot]); });
  last_slots_ = slots;
  return last_lanes_;
}

}  // namespace updraft::kernels::cpu
