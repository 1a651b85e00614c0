#pragma once

#include "matchmaker/daemon/process/settings.hpp"

namespace updraft::daemon {

/// When the next cycle is due, and the next look at the pool that may lead to a quick round.
class Schedule {
 public:
  using Time = cedar::Clock::time_point;

  struct Span {
    Time start;
    Time end;
  };

  /// How far a look has gone.
  enum class Reach : std::uint8_t { kNoIdleJobs, kCollector, kSchedds, kMatches };

  [[nodiscard]] Time next_cycle(const Settings& settings) const;
  /// `Time::max()` if there is none before the next cycle.
  [[nodiscard]] Time next_round(const Settings& settings) const;

  void ask_for_cycle() { is_asked_ = true; }
  void ask_for_round(Time now) { next_look_ = std::min(next_look_, now); }
  void note_cycle(Span cycle);
  void note_failed_cycle(Time end);
  void note_round(Span round, Reach reach);
  /// It leaves it to a cycle to tell what is wrong, and to try the other collectors.
  void note_failed_round(Time end);

 private:
  bool is_asked_ = true;
  std::optional<Span> last_cycle_;
  Span last_call_;     // Of a round, at schedds.
  Span last_matches_;  // Of a round.
  Time next_look_;
  Time last_failure_;
  std::size_t failures_ = 0;  // Of cycles, in a row.
};

}  // namespace updraft::daemon
