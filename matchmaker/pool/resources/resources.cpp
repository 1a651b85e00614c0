#include "matchmaker/pool/resources/resources.hpp"

#include <fmt/core.h>

namespace updraft::pool {

using classad::Value;

Resource::Resource(std::string_view name)
    : amount(arena->keep_text(name)),
      consumption(arena->keep_text(fmt::format("Consumption{}", name))),
      available(arena->keep_text(fmt::format("Available{}", name))),
      request(arena->keep_text(fmt::format("Request{}", name))),
      require(arena->keep_text(fmt::format("Require{}", name))),
      passing_devices(&classad::parse_or_error(
          base::is_name(name) ? arena->keep_text(fmt::format("countMatches(MY.Require{0}, TARGET.Available{0})", name))
                              : "0",
          classad::Syntax::kLong, *arena)),
      is_cores(amount == "Cpus") {}

double rounded_up(const classad::Name& resource, double amount, double disk_step) {
  static constexpr classad::Name kMemory = "Memory";
  static constexpr classad::Name kDisk = "Disk";
  const double step = resource == kMemory ? 128 : resource == kDisk ? disk_step : 1;
  return std::max(std::ceil(amount / step), resource == kMemory || resource == kDisk ? 1.0 : 0.0) * step;
}

double slot_weight(const Value& own, const Value& configured) {
  const double weight = own.number_or(configured.number_or(1));
  return weight >= 0 ? weight : 1;
}

Value RequestEvaluator::value_of(const classad::Name& name, const classad::Ad& my, const classad::Ad& target) {
  const classad::Expr* definition = my.find(name);
  return definition != nullptr ? evaluator_.evaluate(*definition, my, target) : Value::undefined();
}

double RequestEvaluator::requested(const Resource& resource, const classad::Ad& job, const classad::Ad& slot) {
  return value_of(resource.request, job, slot).number_or(resource.is_cores ? 1 : 0);
}

double RequestEvaluator::taken(const Divisible& candidate, std::uint32_t resource, const classad::Ad& job,
                               const classad::Ad& slot) {
  const Resource& names = resources_[resource];
  if (!candidate.has_consumption_policy)
    return rounded_up(names.amount, requested(names, job, slot), disk_step_of(slot));
  classad::AmendedAd requesting(job);
  if (job.find(names.request) == nullptr) requesting.set(names.request, Value::integer(0));
  return value_of(names.consumption, slot, requesting).number_or(-1);
}

void RequestEvaluator::request_the_rest(const Divisible& candidate, classad::AmendedAd& job) const {
  for (const std::uint32_t resource : candidate.resources) {
    if (job.find(resources_[resource].request) == nullptr) job.set(resources_[resource].request, Value::integer(0));
  }
}

double RequestEvaluator::disk_step_of(const classad::Ad& slot) {
  static constexpr classad::Name kDiskQuantum = "DiskQuantum";
  return std::max(1.0, value_of(kDiskQuantum, slot, classad::Ad()).number_or(kUsualDiskStep));
}

double RequestEvaluator::weight_of(const classad::Ad& slot) {
  const Value own = value_of("SlotWeight", slot, classad::Ad());
  if (own.is_number()) return slot_weight(own, {});
  return slot_weight({}, evaluator_.evaluate(policy_.slot_weight.expression.tree(), slot, classad::Ad()));
}

DynamicSlotSize RequestEvaluator::dynamic_size(const Divisible& candidate, const classad::Ad& job,
                                               const classad::Ad& slot) {
  DynamicSlotSize dynamic_size;
  classad::AmendedAd dynamic_slot(slot);
  for (const std::uint32_t resource : candidate.resources) {
    const double amount = requested(resources_[resource], job, slot);
    dynamic_slot.set(resources_[resource].amount, as_value(amount));
    if (resources_[resource].is_cores) dynamic_size.cores = amount;
  }
  dynamic_size.weight = policy_.uses_slot_weights ? weight_of(dynamic_slot) : 1;
  return dynamic_size;
}

ads::AdList with_moving_resources(ads::AdList slots, std::span<const Resource> resources) {
  for (const Resource& resource : resources) {
    for (const classad::Name& name : {resource.amount, resource.available}) {
      const ads::Column* column = slots.column(name);
      if (column == nullptr) continue;
      std::vector<ads::Code> present(slots.size());
      column->codes().for_each_present([&](std::uint32_t slot, ads::Code) { present[slot] = 1; });
      slots.add_moving(name, std::move(present));
    }
  }
  return slots;
}

}  // namespace updraft::pool
