#pragma once

#include <deque>
#include <set>

#include "host/cedar/socket.hpp"
#include "matchmaker/accounting/record.hpp"
#include "matchmaker/snapshot/pool.hpp"

namespace updraft::daemon {

/// Usage that the slot ads do not show yet: that of recent grants, and that which a new collector has yet to hear of.
/// Without it, the same room under a ceiling would be given out twice.
class UnseenUsage {
 public:
  using Time = cedar::Clock::time_point;

  /// How long HTCondor gives the ads to show a match, by its usual `NEGOTIATOR_CYCLE_DELAY`.
  static constexpr std::chrono::seconds kLag{20};

  /// What the ads should show soon.
  struct Expectation {
    Time until;
    std::map<std::string, accounting::Usage> usage{};  ///< By submitter.
    snapshot::ConcurrencyDemand concurrency{};
    std::set<std::string> claim_ids{};  ///< That have been given out.
  };

  void expect(Expectation expectation) { expectations_.push_back(std::move(expectation)); }
  /// Forgets what has had its time.
  void advance_to(Time now);

  [[nodiscard]] bool is_given_out(const std::string& claim_id) const;
  /// Raises the pool's usage to what is expected. What the pool shows by itself is expected no longer.
  void add_to(snapshot::Pool& pool);

 private:
  std::deque<Expectation> expectations_;
};

}  // namespace updraft::daemon
