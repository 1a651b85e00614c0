#include "matchmaker/simulate/one_machine.hpp"

#include "host/ads/segment_builder.hpp"

namespace updraft::simulate {

ads::AdList one_machine(std::int64_t cores) {
  ads::SegmentBuilder builder("--cores", classad::Syntax::kLong);
  const std::string count = std::to_string(cores);
  for (const auto& [name, source] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"Name", R"("all")"},
           {"Cpus", count},
           {"TotalSlotCpus", count},
           {"SlotWeight", "Cpus"},
           {"PartitionableSlot", "true"},
           {"MachineResources", R"("Cpus")"},
           {"ConsumptionCpus", "max({TARGET.RequestCpus, 1})"},
           {"State", R"("Unclaimed")"},
           {"Requirements", "true"}}) {
    builder.set(builder.column(name), source, 0);
  }
  builder.end_ad();
  ads::Segments segments;
  segments.push_back(builder.finish(1).segment);
  return ads::AdList(std::move(segments));
}

}  // namespace updraft::simulate
