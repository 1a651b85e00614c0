#include "matchmaker/snapshot/emptied_slots.hpp"

#include <set>

#include "host/classad/parser.hpp"
#include "host/plan/binder.hpp"

namespace updraft::snapshot {
namespace {

using classad::Expression;
using classad::Value;

plan::ValueColumn each(const ads::AdList& slots, std::string_view source) {
  return plan::evaluate_each(slots, Expression(source).tree(), classad::Epoch{0});
}

void refill(ads::AdList& slots, const classad::Name& resource) {
  const std::string name(resource.spelling());
  const plan::ValueColumn whole =
      each(slots, "PartitionableSlot =?= true ? (TotalSlot" + name + " ?: " + name + ") : " + name);
  std::vector<ads::Code> codes;
  for (const std::uint32_t code : whole.codes)
    codes.push_back(whole.values[code].is_number() ? code + 1 : ads::kAbsent);
  slots.add(resource, std::move(codes), whole.values);
}

}  // namespace

ads::AdList without_jobs(const ads::AdList& slots) {
  const plan::ValueColumn is_dynamic = each(slots, "DynamicSlot");
  std::vector<std::uint32_t> kept = ads::all_indices(slots.size());
  std::erase_if(kept, [&](std::uint32_t slot) { return is_dynamic[slot].is_true(); });
  ads::AdList idle = slots.select(kept);

  const plan::ValueColumn listed = each(idle, R"(MachineResources ?: "Cpus Memory Disk GPUs")");
  std::set<std::string> resources;
  for (const Value& list : listed.values) {
    for (const std::string_view name : text::list_items(list.string_or(""))) resources.insert(text::lower(name));
  }
  for (const classad::Name& name : slots.names()) {  // Their texts live as long as the ads.
    if (resources.contains(text::lower(name.spelling())) && text::is_name(name.spelling())) refill(idle, name);
  }
  const auto set = [&](const char* name, Value value) {
    idle.add(name, std::vector<ads::Code>(idle.size(), 1), std::array{value});
  };
  set("State", Value::string("Unclaimed"));
  set("Activity", Value::string("Idle"));
  set("CurrentRank", Value::real(0));
  for (const char* name :
       {"RemoteUser", "RemoteOwner", "AccountingGroup", "ConcurrencyLimits", "RetirementTimeRemaining",
        "PreemptingUser", "PreemptingAccountingGroup", "PreemptingConcurrencyLimits", "PreemptingRank"}) {
    idle.add(name, std::vector<ads::Code>(idle.size()), std::span<const Value>());
  }
  idle.keep_added();
  return idle;
}

ads::AdList drained(const ads::AdList& slots) {
  const plan::ValueColumn is_partitionable = plan::evaluate_each(slots, "PartitionableSlot", classad::Epoch{0});
  std::vector<std::uint32_t> kept = ads::all_indices(slots.size());
  std::erase_if(kept, [&](std::uint32_t slot) { return !is_partitionable[slot].is_true(); });
  return without_jobs(slots.select(kept));
}

}  // namespace updraft::snapshot
