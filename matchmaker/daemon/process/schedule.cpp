#include "matchmaker/daemon/process/schedule.hpp"

#include <algorithm>

namespace updraft::daemon {

namespace {

Schedule::Time soonest_after(const Settings& settings, Schedule::Time start, Schedule::Time end) {
  return std::max(end + settings.cycle_delay, start + settings.least_interval);
}

}  // namespace

Schedule::Time Schedule::next(const Settings& settings) const {
  using std::chrono::seconds;
  constexpr std::size_t kMostDoublings = 5;
  if (failures_ > 0) {
    const Duration pause = seconds(1U << std::min(failures_ - 1, kMostDoublings));
    return last_end_ + std::clamp<Duration>(settings.interval, seconds(1), pause);
  }
  const Time wanted = std::min(at_usual_pace(settings), follow_up_.value_or(Time::max()));
  return last_start_ && settings.is_paced_by_site ? std::max(wanted, soonest_after(settings, latest_start_, last_end_))
                                                  : wanted;
}

Schedule::Time Schedule::at_usual_pace(const Settings& settings) const {
  if (!last_start_) return {};
  const Time earliest = soonest_after(settings, *last_start_, last_usual_end_);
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
  latest_start_ = start;
  last_end_ = end;
  failures_ = 0;
  follow_up_.reset();
  if (!wants_follow_up || follow_ups_ == kMostFollowUps) return;
  follow_up_ = end + std::max<Duration>(kShortestRest, kRestPerWork * (end - start));
}

void Schedule::note_failure(Time end) {
  last_end_ = end;
  ++failures_;
}

}  // namespace updraft::daemon
