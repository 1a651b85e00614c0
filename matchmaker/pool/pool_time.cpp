#include "matchmaker/pool/pool_time.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/plan/compile/binder.hpp"
#include "matchmaker/pool/faults.hpp"
#include "matchmaker/pool/identity.hpp"

namespace updraft::pool {
namespace {

// How far a clock may be ahead of the next one and still count. Slot ads are renewed every five minutes, and
// jobs may be saved a while after the slots.
constexpr std::int64_t kLeadOfAMachine = 1200;
constexpr std::int64_t kLeadOfASchedd = 3600;

/// What one machine's clock showed.
struct ClockReading {
  std::int64_t time;
  const ads::AdList* list;
  std::uint32_t ad;
  std::int64_t most_lead;
};

/// Adds the newest time of each machine, so that one with many ads counts once. `machines` are by ad.
void add_readings(const ads::AdList& list, const plan::ValueColumn& times, std::span<const std::uint32_t> machines,
                  std::int64_t most_lead, std::vector<ClockReading>& readings) {
  std::vector<std::optional<ClockReading>> newest(list.empty() ? 0 : std::ranges::max(machines) + std::size_t{1});
  for (std::uint32_t ad = 0; ad < list.size(); ++ad) {
    if (!times[ad].is(classad::Type::kInteger) || times[ad].as_integer() < 0) continue;
    std::optional<ClockReading>& known = newest[machines[ad]];
    if (!known || times[ad].as_integer() > known->time) known = {times[ad].as_integer(), &list, ad, most_lead};
  }
  for (const std::optional<ClockReading>& reading : newest) {
    if (reading) readings.push_back(*reading);
  }
}

std::vector<std::uint32_t> machines_of(const ads::AdList& slots) {
  for (const char* attribute : {"Machine", "MyAddress"}) {
    if (const ads::Column* column = slots.column(attribute)) return column->codes().expanded();
  }
  return ads::all_indices(slots.size());
}

/// Of the sorted readings. Where they are too few for a majority, the collector's clock decides.
std::int64_t middle_time(std::span<const ClockReading> readings, const ads::AdList& slots) {
  const std::int64_t lower = readings[(readings.size() - 1) / 2].time;
  const std::int64_t upper = readings[readings.size() / 2].time;
  if (readings.size() > 2) return lower;
  std::vector<ClockReading> heard;
  add_readings(slots, plan::evaluate_each(slots, "LastHeardFrom"), std::vector<std::uint32_t>(slots.size()), 0, heard);
  if (heard.empty()) return lower;
  const std::int64_t collector = heard.front().time;
  const auto agrees = [&](std::int64_t time) { return std::abs(time - collector) <= kLeadOfAMachine; };
  return agrees(upper) ? upper : agrees(lower) ? lower : collector;
}

void name_outliers(std::span<const ClockReading> outliers, std::int64_t now, base::Diagnostics& warnings) {
  constexpr std::size_t kMostNamed = 5;
  for (const ClockReading& outlier : outliers.first(std::min(outliers.size(), kMostNamed))) {
    warnings.push_back(
        {outlier.list->location(outlier.ad),
         fmt::format("the time in {} is {} s ahead of the pool's, and does not count{}",
                     name_of_ad(*outlier.list, outlier.ad), outlier.time - now,
                     outliers.size() > kMostNamed ? fmt::format(" ({} such machines)", outliers.size()) : ""),
         "save the files at the same time, set that machine's clock, or give the right time with --now"});
  }
}

}  // namespace

std::optional<classad::Epoch> time_of(const ads::AdList& slots, const ads::AdList& jobs, base::Diagnostics& warnings) {
  // The collector keeps the ads of machines that are away, with their old times.
  const plan::ValueColumn of_slots =
      plan::evaluate_each(slots, "Offline =?= true || Absent =?= true ? undefined : MyCurrentTime");
  const plan::ValueColumn of_jobs = plan::evaluate_each(jobs, "ServerTime");
  std::vector<ClockReading> readings;
  if (slots.may_have("MyCurrentTime")) add_readings(slots, of_slots, machines_of(slots), kLeadOfAMachine, readings);
  if (jobs.may_have("ServerTime")) add_readings(jobs, of_jobs, schedds_of(jobs).numbers, kLeadOfASchedd, readings);
  if (readings.empty()) return std::nullopt;

  std::ranges::stable_sort(readings, {}, &ClockReading::time);
  std::int64_t now = middle_time(readings, slots);
  for (const ClockReading& reading : readings) {
    if (reading.time - now <= reading.most_lead) now = std::max(now, reading.time);
  }
  name_outliers({std::ranges::upper_bound(readings, now, {}, &ClockReading::time), readings.end()}, now, warnings);
  return classad::Epoch{now};
}

}  // namespace updraft::pool
