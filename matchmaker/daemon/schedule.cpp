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
  return std::min(at_usual_pace(settings), follow_up_.value_or(Time::max()));
}

Schedule::Time Schedule::at_usual_pace(const Settings& settings) const {
  if (!last_start_) return {};
  const Time earliest = std::max(last_usual_end_ + settings.cycle_delay, *last_start_ + settings.least_interval);
  return is_asked_ ? earliest : std::max(earliest, *last_start_ + settings.interval);
}

void Schedule::note_cycle(const Settings& settings, Time start, Time end, bool wants_follow_up) {
  constexpr std::size_t kMostFollowUps = 6;
  constexpr int kRestPerWork = 4;
  constexpr std::chrono::seconds kShortestRest{2};
  if (follow_up_ && start < at_usual_pace(settings)) {
    ++follow_ups_;
  } else {
    last_start_ = start;
    last_usual_end_ = end;
    follow_ups_ = 0;
    is_asked_ = false;
  }
  last_end_ = end;
  failures_ = 0;
  follow_up_.reset();
  if (wants_follow_up && follow_ups_ < kMostFollowUps)
    follow_up_ = end + std::max<Duration>(kShortestRest, kRestPerWork * (end - start));
}

void Schedule::note_failure(Time end) {
  last_end_ = end;
  ++failures_;
}

}  // namespace updraft::daemon
