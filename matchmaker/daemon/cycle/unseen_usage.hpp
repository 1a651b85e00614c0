#pragma once

#include "host/cedar/transport/socket.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::daemon {

/// Usage that the slot ads may not show after a restart, of ours or of the collector's.
class UnseenUsage {
 public:
  using Time = cedar::Clock::time_point;

  /// Until then, the submitter counts as holding no less than `usage`.
  void expect(const std::string& submitter, accounting::Usage usage, Time until) {
    expected_[submitter] = {usage, until};
  }
  /// Raises the pool's usage to what is expected. What it shows by itself, or has had its time, is expected no longer.
  void add_to(pool::Pool& pool, Time now) {
    std::erase_if(expected_, [&](const auto& entry) {
      const auto& [usage, until] = entry.second;
      const bool is_missing = until > now && pool.usage[entry.first].weight < usage.weight;
      if (is_missing) pool.usage[entry.first] = usage;
      return !is_missing;
    });
  }

 private:
  std::map<std::string, std::pair<accounting::Usage, Time>> expected_;
};

}  // namespace updraft::daemon
