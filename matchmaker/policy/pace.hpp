// How closely cycles and quick rounds may follow each other, in the daemon and in the simulator.
#pragma once

#include <chrono>

#include "host/config/config.hpp"

namespace updraft::policy {

struct Pace {
  std::chrono::seconds delay;           ///< From the end of one to the start of the next.
  std::chrono::seconds least_interval;  ///< From start to start.
};

/// `NEGOTIATOR_CYCLE_DELAY` and `NEGOTIATOR_MIN_INTERVAL`.
[[nodiscard]] Pace pace_of_cycles(const config::Config& config);
/// Of those two, what the site has set itself. Nothing if it has turned quick rounds off.
[[nodiscard]] std::optional<Pace> pace_of_rounds(const config::Config& config);

}  // namespace updraft::policy
