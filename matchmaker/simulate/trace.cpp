#include "matchmaker/simulate/trace.hpp"

#include <cmath>

#include <fmt/core.h>

#include "host/ads/reader.hpp"
#include "host/classad/syntax/parser.hpp"
#include "matchmaker/pool/identity.hpp"
#include "matchmaker/simulate/swf.hpp"

namespace updraft::simulate {
namespace {

using classad::Expression;

/// Some 300 years, so that no sum of times overflows.
constexpr double kLatestTime = 1e10;

std::vector<Timing> timings_of(const ads::AdList& jobs, base::Diagnostics& warnings) {
  const plan::ValueColumn submitted = plan::evaluate_each(jobs, "QDate");
  const plan::ValueColumn durations =
      plan::evaluate_each(jobs, "RemoteWallClockTime ?: (CompletionDate - JobStartDate)");
  std::vector<Timing> timings;
  std::vector<std::uint32_t> without_duration;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    const double time = submitted[job].number_or(-1);
    const double duration = durations[job].number_or(-1);
    const bool is_a_time = time >= 0 && time < kLatestTime;
    if (!is_a_time) throw base::InputError({jobs.location(job), "this job has no valid time of submission (QDate)"});
    if (!(duration < kLatestTime)) throw base::InputError({jobs.location(job), "this job ran for centuries"});
    if (duration < 0) without_duration.push_back(job);
    timings.push_back({std::llround(time), std::llround(std::max(0.0, duration))});
  }
  if (!without_duration.empty()) {
    warnings.push_back(
        {jobs.location(without_duration.front()),
         fmt::format("this job has no run time, so it ends as it starts ({} such in all)", without_duration.size())});
  }
  return timings;
}

}  // namespace

Trace read_trace(const std::string& path, base::Diagnostics& warnings) {
  static const Expression kIdle("1");
  base::InputFile file(path);
  Trace trace;
  trace.jobs = is_swf(file.head()) ? read_swf(file, trace.dependencies)
                                   : pool::jobs_among(ads::AdList(ads::read_ads(file, warnings)), warnings);
  if (trace.jobs.empty()) throw base::InputError({{file.name()}, "there are no jobs in this file"});
  trace.timings = timings_of(trace.jobs, warnings);
  trace.jobs.add("JobStatus", kIdle.tree());
  trace.jobs.keep_added();
  return trace;
}

void ask_only_for_cores(Trace& trace) {
  static const Expression kAnywhere("true");
  static const Expression kNoRank("0");
  trace.jobs.add("Requirements", kAnywhere.tree());
  trace.jobs.add("Rank", kNoRank.tree());
  trace.jobs.keep_added();
}

}  // namespace updraft::simulate
