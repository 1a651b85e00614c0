#include "matchmaker/library/updraft/match.hpp"

#include <ctime>

#include "host/ads/reader.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/pool/all_matches.hpp"
#include "matchmaker/pool/pool_time.hpp"

namespace updraft {

std::vector<Match> match(const std::string& slots_file, const std::string& jobs_file, const MatchSettings& settings) {
  kernels::Workers workers(kernels::Workers::available());
  base::Diagnostics warnings;
  const auto read = [&](const std::string& file) { return ads::AdList(ads::read_ads({&file, 1}, workers, warnings)); };
  const ads::AdList all_slots = pool::slots_among(read(slots_file), warnings);
  const ads::AdList jobs = pool::jobs_among(read(jobs_file), warnings);
  const classad::Epoch now =
      settings.now ? classad::Epoch{*settings.now}
                   : pool::time_of(all_slots, jobs, warnings).value_or(classad::Epoch{std::time(nullptr)});
  const pool::NamedSlots slots = pool::sorted_by_name(all_slots, ads::all_indices(all_slots.size()));
  std::vector<Match> matches;
  if (settings.top == 0) return matches;
  const pool::AllMatches all({jobs, slots.ads, now}, workers);
  for (const ads::AdList* list : {&slots.ads, &jobs}) {  // This function has no way to warn.
    if (const auto faults = list->table().faults(); !faults.empty()) throw base::InputError(faults.front().diagnostic);
  }
  all.list(settings.top, {*kernels::make_cpu_backend(workers), workers}, [&](std::span<const pool::JobMatches> batch) {
    for (const auto& [job, schedd, picks] : batch) {
      for (const plan::Pick& pick : picks)
        matches.push_back({job.text(), std::string(schedd), slots.names[pick.slot], pick.key});
    }
  });
  return matches;
}

}  // namespace updraft
