#include "matchmaker/simulate/empty_pool.hpp"

#include <set>

#include "host/ads/segment_builder.hpp"
#include "host/classad/parser.hpp"
#include "host/plan/binder.hpp"

namespace updraft::simulate {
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

ads::AdList one_machine(std::int64_t cores) {
  ads::SegmentBuilder builder("--cores", classad::Syntax::kLong);
  const std::string count = std::to_string(cores);
  for (const auto& [name, source] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"Name", R"("all")"},
           {"Cpus", count},
           {"SlotWeight", "Cpus"},
           {"PartitionableSlot", "true"},
           {"MachineResources", R"("Cpus")"},
           {"ConsumptionCpus", "max({TARGET.RequestCpus, 1})"},
           {"State", R"("Unclaimed")"},
           {"Requirements", "true"}}) {
    builder.set(builder.column(name), source, 0);
  }
  builder.end_ad();
  std::vector<std::unique_ptr<ads::Segment>> segments;
  segments.push_back(builder.finish(1).segment);
  return ads::AdList(std::make_shared<ads::Table>(std::move(segments)));
}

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

}  // namespace updraft::simulate
