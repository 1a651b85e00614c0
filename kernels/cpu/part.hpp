#pragma once

#include <optional>

#include "kernels/slot_set.hpp"

namespace updraft::kernels::cpu {

/// Some of a problem's slots, each in a lane of tiles of their own.
class Part {
 public:
  /// With `zoned_for`, slots that bring like numbers to that program share a tile. Otherwise they keep their order.
  Part(const Problem& problem, SlotSet slots, std::optional<std::uint32_t> zoned_for);

  [[nodiscard]] bool is_zoned() const { return is_zoned_; }
  [[nodiscard]] const SlotSet& slots() const { return slots_; }
  [[nodiscard]] std::span<const std::uint32_t> slot_of_lane() const { return slot_of_lane_; }
  /// It means nothing for a slot that is not one of these.
  [[nodiscard]] std::uint32_t lane_of(std::uint32_t slot) const { return lane_of_slot_[slot]; }
  /// The result lives until the next call.
  [[nodiscard]] const SlotSet& lanes_of(const SlotSet& slots);

 private:
  bool is_zoned_;
  SlotSet slots_;
  std::vector<std::uint32_t> slot_of_lane_;
  std::vector<std::uint32_t> lane_of_slot_;
  SlotSet last_slots_;
  SlotSet last_lanes_;
};

}  // namespace updraft::kernels::cpu
