#pragma once

#include "matchmaker/pool/resources/resources.hpp"

namespace updraft::pool {

/// What one job holds of a partitionable slot.
struct DynamicSlot {
  std::vector<double> amounts{};         ///< In the order of the slot's resources.
  std::vector<std::uint32_t> devices{};  ///< Such as GPUs, by their places among the slot's.

  friend auto operator<=>(const DynamicSlot&, const DynamicSlot&) = default;
};

/// What is free of one partitionable slot: an amount of each resource, and each GPU as a device of its own.
/// Consumption policies, the schedd's leftovers, `explain` and the simulator all go by this.
class SlotResources {
 public:
  /// As the slot's ad shows them. It borrows `candidate`, the ad's definitions and the evaluator's resources.
  SlotResources(const Divisible& candidate, const classad::Ad& slot, RequestEvaluator& evaluator);

  /// In the order of the slot's resources.
  [[nodiscard]] std::span<const double> amounts() const { return amounts_; }
  [[nodiscard]] double cores() const { return cores_in(amounts_); }
  [[nodiscard]] double cores_in(std::span<const double> amounts) const {
    return place_of_cores_ < amounts.size() ? amounts[place_of_cores_] : 0;
  }
  /// Whether the job has a condition such as `RequireGPUs` on this slot's devices.
  [[nodiscard]] bool is_choosy(const classad::Ad& job) const;

  /// What the job would take, whether or not that is free. `slot` is the ad with what `show` has laid over it.
  [[nodiscard]] DynamicSlot wanted_by(const classad::Ad& job, const classad::Ad& slot,
                                      RequestEvaluator& evaluator) const;
  /// Gives `wanted` the first free devices that pass the job's `RequireGPUs` or the like, as a startd does.
  void pick_devices(DynamicSlot& wanted, const classad::Ad& job, const classad::Ad& slot,
                    RequestEvaluator& evaluator) const;
  /// Whether too little is free of one resource, or `wanted` has found too few of its devices.
  [[nodiscard]] bool lacks(std::size_t place, const DynamicSlot& wanted) const;
  [[nodiscard]] bool has_room_for(const DynamicSlot& wanted) const;

  /// Nothing is taken if the job does not fit.
  [[nodiscard]] std::optional<DynamicSlot> try_take(const classad::Ad& job, const classad::Ad& slot,
                                                    RequestEvaluator& evaluator);
  void take(const DynamicSlot& taken) { count(taken, -1); }
  void release(const DynamicSlot& taken) { count(taken, 1); }

  /// Lays what is free over the slot's ad, which borrows from this until the next change.
  void show(classad::AmendedAd& slot) const;

 private:
  struct Device {
    std::size_t resource;  ///< Its place among the slot's.
    const classad::Expr* ad;
    bool is_free = true;
  };

  [[nodiscard]] const Resource& resource_at(std::size_t place) const {
    return resources_[candidate_->resources[place]];
  }
  [[nodiscard]] bool has_devices(std::size_t place) const;
  void count(const DynamicSlot& taken, double sign);
  void set_devices(std::span<const std::uint32_t> indices, bool is_free);

  const Divisible* candidate_;
  const Resource* resources_;  // The pool's.
  std::size_t place_of_cores_ = SIZE_MAX;
  std::vector<double> amounts_;
  std::vector<Device> devices_;
  std::vector<std::vector<const classad::Expr*>> free_devices_;  // By resource. Empty if the slot has no devices.
};

}  // namespace updraft::pool
