#pragma once

#include "matchmaker/daemon/collector/resident_slots.hpp"
#include "matchmaker/daemon/collector/submitter_ads.hpp"
#include "matchmaker/daemon/process/query_pace.hpp"

namespace updraft::daemon {

/// When the slots are worth reading, and how thoroughly. The more a reading costs, the longer it rests.
class SlotPace {
 public:
  using Time = cedar::Clock::time_point;
  using Reading = ResidentSlots::Reading;

  void note(Reading reading, const SlotNews& news, Time start, Time end);
  /// For a reading that nothing but the collector's count of updates asks for.
  [[nodiscard]] Time next_look() const;
  [[nodiscard]] Reading reading_for(Occasion occasion, Time now) const;

 private:
  Time last_end_;
  Time last_move_;
  Duration cost_{};
  Duration last_cost_{};
  Time next_roll_call_;
  Time next_fresh_reading_;
};

/// What the collector knows of the pool, kept between cycles. It counts what its queries cost.
/// Every failure is a `cedar::WireError`.
class ResidentPool {
 public:
  using Time = cedar::Clock::time_point;

  /// Takes the collector's pulse, and fetches the submitters for a cycle or if they may have changed. True if it did.
  bool update_submitters(const clients::AdSource& collector, const Site& site, Log& log, Occasion occasion);
  /// Call it soon after that.
  SlotNews update_slots(const clients::AdSource& collector, const Site& site, Occasion occasion);

  /// Whether the collector can spare the time for a quick round.
  [[nodiscard]] bool may_be_asked(Time now) const { return pace_.allows(now); }
  /// Whether it is time to fetch the slots' updates, if they have sent any or a round is wished for anyway.
  [[nodiscard]] bool are_slots_worth_a_look(Time now, bool is_wished) const;

  [[nodiscard]] const Pulse& pulse() const { return pulse_; }
  [[nodiscard]] const std::vector<SubmitterAd>& submitters() const { return submitters_; }
  [[nodiscard]] const ResidentSlots& slots() const { return slots_; }
  /// All since the last call.
  [[nodiscard]] SlotNews take_news() { return std::exchange(news_, {}); }

 private:
  Pulse pulse_;
  std::vector<SubmitterAd> submitters_;
  ResidentSlots slots_;
  SlotNews news_;
  QueryPace pace_;
  SlotPace slot_pace_;
};

}  // namespace updraft::daemon
