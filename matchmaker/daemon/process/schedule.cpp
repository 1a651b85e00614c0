#include "matchmaker/daemon/process/schedule.hpp"

#include <algorithm>

namespace updraft::daemon {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr milliseconds kLookWhileJobsWait{400};
constexpr milliseconds kLookWhileIdle{800};
constexpr seconds kLongestRest{5};

Schedule::Time soonest_after(Schedule::Span span, const policy::Pace& pace) {
  return std::max(span.end + pace.delay, span.start + pace.least_interval);
}

}  // namespace

Schedule::Time Schedule::next_cycle(const Settings& settings) const {
  constexpr std::size_t kMostDoublings = 5;
  if (failures_ > 0) {
    const Duration pause = seconds(1U << std::min(failures_ - 1, kMostDoublings));
    return last_failure_ + std::clamp<Duration>(settings.interval, seconds(1), pause);
  }
  if (!last_cycle_) return {};
  Time earliest = soonest_after(*last_cycle_, settings.cycle_pace);
  if (settings.round_pace) earliest = std::max(earliest, soonest_after(last_matches_, *settings.round_pace));
  return is_asked_ ? earliest : std::max(earliest, last_cycle_->start + settings.interval);
}

Schedule::Time Schedule::next_round(const Settings& settings) const {
  if (!settings.round_pace || !last_cycle_ || failures_ > 0) return Time::max();
  const policy::Pace& pace = *settings.round_pace;
  const Time earliest = std::max({next_look_, soonest_after(*last_cycle_, pace), soonest_after(last_call_, pace)});
  // No round may put off a cycle.
  return soonest_after({earliest, earliest}, pace) < next_cycle(settings) ? earliest : Time::max();
}

void Schedule::note_cycle(Span cycle) {
  last_cycle_ = cycle;
  next_look_ = cycle.end + kLookWhileJobsWait;
  is_asked_ = false;
  failures_ = 0;
}

void Schedule::note_failed_cycle(Time end) {
  last_failure_ = end;
  ++failures_;
}

void Schedule::note_round(Span round, Reach reach) {
  if (reach >= Reach::kSchedds) last_call_ = round;
  if (reach == Reach::kMatches) last_matches_ = round;
  next_look_ = std::max(round.start + (reach == Reach::kNoIdleJobs ? kLookWhileIdle : kLookWhileJobsWait),
                        round.end + std::min<Duration>(round.end - round.start, kLongestRest));
}

void Schedule::note_failed_round(Time end) {
  next_look_ = end + seconds(2);
  ask_for_cycle();
}

}  // namespace updraft::daemon
