#include "matchmaker/daemon/schedds/slow_schedds.hpp"

#include <algorithm>

namespace updraft::daemon {
namespace {

constexpr std::chrono::seconds kLeastTimeout{2};

}  // namespace

Duration SlowSchedds::timeout_for(const std::string& address) const {
  const auto found = habits_.find(address);
  const Habit habit = found != habits_.end() ? found->second : Habit();
  return habit.hangs ? Duration() : std::max<Duration>(kLeastTimeout, 3 * habit.longest_silence);
}

void SlowSchedds::learn_from(const ScheddLink& link) {
  constexpr std::chrono::milliseconds kQuickRefusal{500};  // Costs nobody anything.
  Habit& habit = habits_[link.address()];
  habit.hangs = link.is_unresponsive() && link.longest_silence() > kQuickRefusal;
  if (link.is_unresponsive()) return;
  // After one quick answer, little is left of a long silence before it. That may have been a stall and no habit.
  const Duration remembered = std::min<Duration>(habit.longest_silence * 9 / 10, kLeastTimeout);
  habit.longest_silence = std::max(link.longest_silence(), remembered);
}

bool SlowSchedds::look_at_calls() {
  bool has_answered = false;
  std::erase_if(calls_, [&](const auto& entry) {
    if (!entry.second->wait({})) return false;
    learn_from(*entry.second);
    has_answered = has_answered || entry.second->failed().empty();
    return true;
  });
  return has_answered;
}

void SlowSchedds::keep_only(const std::set<std::string>& addresses) {
  std::erase_if(habits_, [&](const auto& entry) { return !addresses.contains(entry.first); });
}

}  // namespace updraft::daemon
