// Updraft as a library. This header needs C++17.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace updraft {

struct Match {
  std::string job;     ///< `CLUSTER.PROC`
  std::string schedd;  ///< Empty unless jobs of several schedds share an id.
  std::string slot;
  double rank;  ///< The job's.
};

struct MatchSettings {
  std::size_t top = SIZE_MAX;         ///< The most slots for each job.
  std::optional<std::int64_t> now{};  ///< In seconds since 1970. By default, when the ads were saved.
};

/// The pairs that `updraft match` prints for two files of ads, on the CPU. A file that is at fault gives a
/// `std::runtime_error` that names the line and the cause.
[[nodiscard, gnu::visibility("default")]] std::vector<Match> match(const std::string& slots_file,
                                                                   const std::string& jobs_file,
                                                                   const MatchSettings& settings = {});

}  // namespace updraft
