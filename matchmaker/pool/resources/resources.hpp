// The resources of partitionable slots, and how much of them a job asks for.
#pragma once

#include <cmath>
#include <memory>

#include "host/ads/ad_list.hpp"
#include "host/classad/evaluator.hpp"
#include "matchmaker/policy/policy.hpp"

namespace updraft::pool {

/// One of a slot's `MachineResources`, with the attributes that speak of it. The examples are for GPUs.
struct Resource {
  explicit Resource(std::string_view name);

  std::shared_ptr<base::Arena> arena = std::make_shared<base::Arena>();  ///< Owns the rest.
  classad::Name amount;                                                  ///< The slot's `GPUs`
  classad::Name consumption;                                             ///< The slot's `ConsumptionGPUs`
  classad::Name available;  ///< The slot's `AvailableGPUs`, which lists the ads of its free devices
  classad::Name request;    ///< The job's `RequestGPUs`
  classad::Name require;    ///< The job's `RequireGPUs`, which each of its devices must pass
  /// In the job's ad: how many of the slot's free devices pass its `RequireGPUs`.
  const classad::Expr* passing_devices;
  bool is_cores;
};

/// What jobs can take of one partitionable slot. Both are empty for other slots.
struct Divisible {
  std::vector<std::uint32_t> resources{};  ///< Indices into `Pool::resources`.
  bool has_consumption_policy = false;     ///< The negotiator carves the slot, and may match it several times.
};

/// The size of the dynamic slot that a job's request would make.
struct DynamicSlotSize {
  double cores = 1;
  double weight = 1;

  /// The cores that fit within a weight. For 2 cores that weigh 4, a budget of 11 holds 5 cores.
  [[nodiscard]] double cores_within(double budget) const {
    return weight > 0 ? std::floor(cores * budget / weight) : HUGE_VAL;
  }
};

/// Evaluates requests and weights with the reference evaluator. One thread each.
class RequestEvaluator {
 public:
  /// It borrows the resources and the policy.
  RequestEvaluator(std::span<const Resource> resources, const policy::Policy& policy, classad::EvalGlobals globals)
      : resources_(resources), policy_(policy), evaluator_(globals) {}

  [[nodiscard]] const Resource& operator[](std::uint32_t resource) const { return resources_[resource]; }

  /// What the startd gives the job of one resource. Negative if the slot's consumption policy gives no number.
  [[nodiscard]] double taken(const Divisible& candidate, std::uint32_t resource, const classad::Ad& job,
                             const classad::Ad& slot);
  /// As for a consumption policy, the job requests 0 of each resource that it does not name.
  void request_the_rest(const Divisible& candidate, classad::AmendedAd& job) const;
  [[nodiscard]] DynamicSlotSize dynamic_size(const Divisible& candidate, const classad::Ad& job,
                                             const classad::Ad& slot);
  [[nodiscard]] double disk_step_of(const classad::Ad& slot);
  [[nodiscard]] double weight_of(const classad::Ad& slot);
  [[nodiscard]] classad::Value value_of(const classad::Name& name, const classad::Ad& my, const classad::Ad& target);
  [[nodiscard]] classad::Evaluator& evaluator() { return evaluator_; }

 private:
  /// The job's `Request<X>`, or else 1 core and none of the rest.
  [[nodiscard]] double requested(const Resource& resource, const classad::Ad& job, const classad::Ad& slot);

  std::span<const Resource> resources_;
  const policy::Policy& policy_;
  classad::Evaluator evaluator_;
};

/// HTCondor keeps a whole amount an integer, which matters to a later division.
[[nodiscard]] inline classad::Value as_value(double amount) {
  return amount == std::floor(amount) ? classad::Value::integer(classad::truncate(amount))
                                      : classad::Value::real(amount);
}

inline constexpr double kUsualDiskStep = 1024;

/// A startd rounds a request up to these steps, unless its `MODIFY_REQUEST_EXPR_*` knobs say otherwise.
[[nodiscard]] double rounded_up(const classad::Name& resource, double amount, double disk_step = kUsualDiskStep);

/// A slot's weight from the values of its `SlotWeight` and of `SLOT_WEIGHT`.
[[nodiscard]] double slot_weight(const classad::Value& own, const classad::Value& configured);

/// `slots` with the amounts and the free devices of `resources`, which it borrows, declared as moving.
[[nodiscard]] ads::AdList with_moving_resources(ads::AdList slots, std::span<const Resource> resources);

}  // namespace updraft::pool
