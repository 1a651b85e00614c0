#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "host/cedar/transport/socket.hpp"

namespace updraft::daemon {

enum class Event : std::uint8_t { kReschedule, kAccountsChanged, kReconfigure, kStop, kStopFast };

/// What signals and commands ask of the main loop.
///
/// If the loop is still in a cycle some seconds after a stop, the process ends there. The state is safe at any point.
class Events {
 public:
  /// Call it first: threads inherit its mask of signals, and `condor_master` starts us with nearly all blocked.
  static void block_own_signals();

  Events();
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events();

  void post(Event event);
  /// Those since the last call. It waits for one, but not past `until`.
  [[nodiscard]] std::set<Event> take(cedar::Clock::time_point until);

 private:
  void watch_signals(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable posted_;
  std::set<Event> events_;
  cedar::Clock::time_point last_moment_ = cedar::Clock::time_point::max();
  std::jthread watcher_;
};

}  // namespace updraft::daemon
