#include "matchmaker/pool/slots/emptied_slots.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "host/classad/syntax/parser.hpp"
#include "host/plan/compile/binder.hpp"

namespace updraft::pool {
namespace {

using classad::Value;

void refill_amount(ads::AdList& slots, const classad::Name& resource) {
  const plan::ValueColumn whole = plan::evaluate_each(
      slots, fmt::format("PartitionableSlot =?= true ? (TotalSlot{0} ?: {0}) : {0}", resource.spelling()));
  const auto code_for = [&](std::uint32_t code) { return whole.values[code].is_number() ? code + 1 : ads::kAbsent; };
  slots.add(resource, base::mapped(whole.codes, code_for), whole.values);
}

/// From the ids "GPU-1,GPU-2", the list `{GPUs_GPU_1,GPUs_GPU_2}`.
std::string list_of_devices(std::string_view resource, std::string_view ids) {
  std::vector<std::string> ads;
  for (const std::string_view id : base::list_items(ids)) {
    std::ranges::replace_if(ads.emplace_back(fmt::format("{}_{}", resource, id)), std::not_fn(base::continues_name),
                            '_');
  }
  return fmt::format("{{{}}}", fmt::join(ads, ","));
}

/// A partitionable slot's `AssignedGPUs` names all of its devices, also those that jobs hold.
void refill_devices(ads::AdList& slots, std::string_view resource) {
  const ads::Column* available = slots.column(std::string_view(fmt::format("Available{}", resource)));
  if (available == nullptr) return;
  const plan::ValueColumn ids =
      plan::evaluate_each(slots, fmt::format("PartitionableSlot =?= true ? Assigned{} : undefined", resource));
  std::vector<const classad::Expr*> lists = available->definitions();
  for (const Value& value : ids.values) {
    const std::string_view source = slots.arena().keep_text(list_of_devices(resource, value.string_or("")));
    lists.push_back(&classad::parse_or_error(source, classad::Syntax::kLong, slots.arena()));
  }
  std::vector<ads::Code> codes = available->codes().expanded();
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (ids[slot].is_string()) codes[slot] = available->code_count() + ids.codes[slot];
  }
  slots.add(available->name(), std::move(codes), lists);
}

/// A draining slot publishes `Requirements = false`, which hides what it asks of jobs at other times.
void end_draining(ads::AdList& slots) {
  static const classad::Expression kUsual("START && (WithinResourceLimits ?: true)");
  const ads::Column* requirements = slots.column("Requirements");
  if (requirements == nullptr) return;
  const plan::ValueColumn is_draining = plan::evaluate_each(slots, kIsDraining);
  std::vector<ads::Code> codes = requirements->codes().expanded();
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (is_draining[slot].is_true()) codes[slot] = requirements->code_count();
  }
  std::vector<const classad::Expr*> definitions = requirements->definitions();
  definitions.push_back(&kUsual.tree());
  slots.add("Requirements", std::move(codes), definitions);
}

}  // namespace

ads::AdList as_whole_machines(const ads::AdList& slots) {
  ads::AdList whole = slots.copy();
  const plan::ValueColumn listed = plan::evaluate_each(whole, R"(MachineResources ?: "Cpus Memory Disk GPUs")");
  std::set<std::string> resources;
  for (const Value& list : listed.values) {
    for (const std::string_view name : base::list_items(list.string_or(""))) resources.insert(base::lower(name));
  }
  for (const classad::Name& name : slots.names()) {  // Their texts live as long as the ads.
    if (!resources.contains(base::lower(name.spelling())) || !base::is_name(name.spelling())) continue;
    refill_amount(whole, name);
    refill_devices(whole, name.spelling());
  }
  end_draining(whole);
  whole.keep_added();
  return whole;
}

ads::AdList without_jobs(const ads::AdList& slots) {
  ads::AdList idle = as_whole_machines(plan::select_where(slots, "!(DynamicSlot ?: false)"));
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

}  // namespace updraft::pool
