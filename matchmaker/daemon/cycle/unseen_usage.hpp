#pragma once

#include "host/cedar/transport/socket.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::daemon {

/// Usage that the slot ads may not show after a restart, of ours or of the collector's.
class UnseenUsage {
 public:
  using Time = cedar::Clock::time_point;
  using BySubmitter = std::map<std::string, accounting::Usage>;

  /// What the submitters and the concurrency limits held before. What the ads lack of it counts until then.
  void expect(const BySubmitter& usage, const pool::ConcurrencyDemand& concurrency, Time until);
  /// Adds what is still missing to what the ads show.
  void add_to(pool::Pool& pool, Time now);
  /// The jobs of a new match must not pass for missing ones, or the same room under a limit would be given out twice.
  void note_match(const std::string& submitter, double weight, const pool::ConcurrencyDemand& concurrency);

 private:
  struct Expected {
    double total;  ///< With the new matches.
    double missing = total;
    double slots_per_weight = 0;
  };

  std::map<std::string, Expected> usage_;
  std::map<std::string, Expected> concurrency_;
  Time until_;
};

}  // namespace updraft::daemon
