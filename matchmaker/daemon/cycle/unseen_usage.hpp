#pragma once

#include <deque>

#include "host/cedar/transport/socket.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::daemon {

/// Usage that the slot ads may not show after a restart, of ours or of the collector's.
class UnseenUsage {
 public:
  using Time = cedar::Clock::time_point;

  /// What the ads should show soon.
  struct Expectation {
    Time until;
    std::map<std::string, accounting::Usage> usage{};  ///< By submitter.
  };

  void expect(Expectation expectation) { expectations_.push_back(std::move(expectation)); }
  /// Raises the pool's usage to what is expected. What it shows by itself, or has had its time, is expected no longer.
  void add_to(pool::Pool& pool, Time now);

 private:
  std::deque<Expectation> expectations_;
};

}  // namespace updraft::daemon
