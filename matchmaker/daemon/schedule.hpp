#pragma once

#include "matchmaker/daemon/settings.hpp"

namespace updraft::daemon {

/// When the next cycle is due.
class Schedule {
 public:
  using Time = cedar::Clock::time_point;

  [[nodiscard]] Time next(const Settings& settings) const;

  void ask_for_cycle() { is_asked_ = true; }
  void note_cycle(Time start, Time end);
  void note_failure(Time end);

 private:
  bool is_asked_ = true;
  std::optional<Time> last_start_;
  Time last_end_;
  std::size_t failures_ = 0;  // In a row.
};

}  // namespace updraft::daemon
