#include "matchmaker/daemon/schedule.hpp"

#include <algorithm>

namespace updraft::daemon {

Schedule::Time Schedule::next(const Settings& settings) const {
  using std::chrono::seconds;
  constexpr std::size_t kMostDoublings = 5;
  if (failures_ > 0) {
    const Duration pause = seconds(1U << std::min(failures_ - 1, kMostDoublings));
    return last_end_ + std::clamp<Duration>(settings.interval, seconds(1), pause);
  }
  if (!last_start_) return {};
  const Time earliest = std::max(last_end_ + settings.cycle_delay, *last_start_ + settings.least_interval);
  return is_asked_ ? earliest : std::max(earliest, *last_start_ + settings.interval);
}

void Schedule::note_cycle(Time start, Time end) {
  last_start_ = start;
  last_end_ = end;
  failures_ = 0;
  is_asked_ = false;
}

void Schedule::note_failure(Time end) {
  last_end_ = end;
  ++failures_;
}

}  // namespace updraft::daemon
