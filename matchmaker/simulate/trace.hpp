#pragma once

#include "host/ads/ad_list.hpp"

namespace updraft::simulate {

/// In seconds.
struct Timing {
  std::int64_t submitted;
  std::int64_t duration;
};

/// A job that is submitted only after an earlier one of the trace has ended.
struct Dependency {
  std::uint32_t job;
  std::uint32_t preceding;
  std::int64_t think_time;  ///< Seconds between the two.
};

/// Past jobs, as ads of idle ones.
struct Trace {
  ads::AdList jobs;
  std::vector<Timing> timings;  ///< By job.
  std::vector<Dependency> dependencies;
};

/// A file in the Standard Workload Format, or the ads of `condor_history`. What is malformed, and a file without a
/// job, is a `base::InputError`.
[[nodiscard]] Trace read_trace(const std::string& path, base::Diagnostics& warnings);

/// Leaves the jobs no requirement but their number of cores, and no rank.
void ask_only_for_cores(Trace& trace);

}  // namespace updraft::simulate
