#pragma once

#include "matchmaker/daemon/process/settings.hpp"

namespace updraft::daemon {

/// When the next cycle is due.
class Schedule {
 public:
  using Time = cedar::Clock::time_point;

  [[nodiscard]] Time next(const Settings& settings) const;

  void ask_for_cycle() { is_asked_ = true; }
  /// A few cycles in a row may ask for a follow-up, which comes as soon as the slot ads can show their matches.
  void note_cycle(const Settings& settings, Time start, Time end, bool wants_follow_up = false);
  void note_failure(Time end);

 private:
  [[nodiscard]] Time at_usual_pace(const Settings& settings) const;

  bool is_asked_ = true;
  std::optional<Time> last_start_;  // Of a cycle at the usual pace.
  Time last_usual_end_;
  Time latest_start_;  // Of any cycle.
  Time last_end_;
  std::optional<Time> follow_up_;
  std::size_t follow_ups_ = 0;  // Since then.
  std::size_t failures_ = 0;    // In a row.
};

}  // namespace updraft::daemon
