#include "matchmaker/daemon/collector/resident_pool.hpp"

#include <algorithm>

namespace updraft::daemon {

using cedar::Clock;

void SlotPace::note(Reading reading, const SlotNews& news, Time start, Time end) {
  // An update that the changes have missed must be found before the match that it shows is given up.
  constexpr std::chrono::seconds kLongestWithoutRollCall{15};
  constexpr std::chrono::minutes kLongestWithoutFreshReading{30};
  last_end_ = end;
  cost_ = std::min(end - start, std::exchange(last_cost_, end - start));  // One stall says nothing.
  if (news.has_moved) last_move_ = end;
  if (reading != Reading::kChanges || news.was_read_afresh)
    next_roll_call_ = end + std::min<Duration>(40 * last_cost_, kLongestWithoutRollCall);
  if (news.was_read_afresh)
    next_fresh_reading_ = end + std::min<Duration>(300 * last_cost_, kLongestWithoutFreshReading);
}

SlotPace::Reading SlotPace::reading_for(Occasion occasion, Time now) const {
  if (occasion == Occasion::kCycle && now >= next_fresh_reading_) return Reading::kAfresh;
  return now >= next_roll_call_ ? Reading::kRollCall : Reading::kChanges;
}

/// The pause leaves some of our part of the collector's time for rounds that cannot wait. A large pool, which cannot be
/// looked at each second anyway, is looked at ever more seldom while its slots only repeat themselves.
SlotPace::Time SlotPace::next_look() const {
  const Duration usual = 12 * cost_;
  if (usual <= std::chrono::seconds(1)) return last_end_ + usual;
  return last_end_ + std::clamp(last_end_ - last_move_, usual, 50 * cost_);
}

bool ResidentPool::update_submitters(const clients::AdSource& collector, const Site& site, Log& log,
                                     Occasion occasion) {
  const Time start = Clock::now();
  Pulse pulse = pulse_of(collector, log);
  const bool is_due = occasion == Occasion::kCycle || pulse.may_have_more(&Pulse::submitter_updates, pulse_);
  if (is_due) submitters_ = fetch_submitters(collector, site, log, occasion);
  if (pulse.address != pulse_.address) pace_ = {};
  pulse_ = std::move(pulse);
  pace_.spend(Clock::now() - start, Clock::now());
  return is_due;
}

SlotNews ResidentPool::update_slots(const clients::AdSource& collector, const Site& site, Occasion occasion) {
  const Time start = Clock::now();
  const ResidentSlots::Reading reading = slot_pace_.reading_for(occasion, start);
  const SlotNews news = slots_.update(collector, pulse_, site.policy, reading);
  const Time end = Clock::now();
  slot_pace_.note(reading, news, start, end);
  pace_.spend(end - start, end);
  news_ += news;
  return news;
}

bool ResidentPool::are_slots_worth_a_look(Time now, bool is_wished) const {
  return pulse_.may_have_more(&Pulse::new_slots, slots_.pulse()) ||
         ((is_wished || pulse_.may_have_more(&Pulse::slot_updates, slots_.pulse())) && now >= slot_pace_.next_look());
}

}  // namespace updraft::daemon
