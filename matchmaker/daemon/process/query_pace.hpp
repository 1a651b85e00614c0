#pragma once

#include <utility>

#include "matchmaker/daemon/process/settings.hpp"

namespace updraft::daemon {

/// Holds our queries to a part of another daemon's time. A query costs as long as its answer takes.
class QueryPace {
 public:
  using Time = cedar::Clock::time_point;

  /// The most that we take of a collector's or a schedd's time: a tenth, which can be saved up for 10 s.
  QueryPace() : QueryPace(10, std::chrono::seconds(10)) {}
  /// One part in `parts`.
  QueryPace(int parts, Duration savings) : parts_(parts), savings_(savings) {}

  /// One slow answer may be a stall that we had no part in, so it counts in full only soon after another.
  void spend(Duration cost, Time end) {
    constexpr std::chrono::seconds kSlow{1};
    constexpr std::chrono::minutes kSoon{2};
    const bool is_stall = cost > kSlow && std::exchange(last_slow_, end) < end - kSoon;
    const Duration counted = is_stall ? kSlow : cost;
    next_ = std::max(next_, end - counted - savings_) + parts_ * counted;
  }
  [[nodiscard]] Time next() const { return next_; }
  [[nodiscard]] bool allows(Time now) const { return now >= next_; }

 private:
  int parts_;
  Duration savings_;
  Time next_ = Time::min();
  Time last_slow_ = Time::min();
};

}  // namespace updraft::daemon
