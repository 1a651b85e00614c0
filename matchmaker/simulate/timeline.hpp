// A replay in periods of equal length, for plots.
#pragma once

#include "matchmaker/simulate/replay.hpp"

namespace updraft::simulate {

/// Mean numbers of cores in one period, by account.
struct Period {
  std::vector<double> delivered;
  /// How the configured shares would divide the same cores among those who wanted them, with no regard to the past.
  std::vector<double> target;
};

struct Timeline {
  std::int64_t period_seconds;
  std::vector<double> idle_jobs;                ///< By period, the mean of those that start later.
  std::vector<std::vector<Period>> partitions;  ///< By partition, of which there is at least one, and by period.
};

[[nodiscard]] Timeline timeline_of(const Replayed& replayed, const policy::Policy& policy, std::int64_t period_seconds);

}  // namespace updraft::simulate
