#pragma once

#include "matchmaker/daemon/process/inheritance.hpp"
#include "matchmaker/daemon/process/site.hpp"

namespace updraft::daemon {

/// Tells `condor_master` that we are alive. It restarts a daemon that has said so once and then falls silent.
class KeepAlive {
 public:
  /// It borrows both.
  KeepAlive(const Inheritance& inheritance, Log& log) : inheritance_(inheritance), log_(log) {}

  /// Call it from the loop that runs the cycles, so that a cycle which hangs ends the messages.
  void send_if_due(const Site& site);

 private:
  const Inheritance& inheritance_;
  Log& log_;
  cedar::Clock::time_point next_;
  Duration announced_{};
};

}  // namespace updraft::daemon
