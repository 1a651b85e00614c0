#pragma once

#include <memory>

#include "host/cedar/transport/socket.hpp"
#include "matchmaker/accounting/record.hpp"
#include "matchmaker/daemon/collector/resident_slots.hpp"
#include "matchmaker/daemon/cycle/cycle_report.hpp"

namespace prometheus {
class Exposer;
}

namespace updraft::daemon {

/// The daemon's figures for Prometheus. Safe from several threads.
class Metrics {
 public:
  enum class Counter : std::uint8_t {
    kCycles,
    kMatches,
    kFailedCycles,
    kFallbacks,
    kRefusedCalls,
    kQuickRounds,
    kFreshReadings,
    kCorrections
  };

  Metrics();

  /// Serves `/metrics` there, or nowhere. Throws if it cannot listen.
  void expose(const std::optional<cedar::Endpoint>& where);

  void count_cycle(const CycleReport& report, const accounting::Records& records, std::string_view backend);
  void count_round(const RoundReport& report);
  void count_readings(const SlotNews& news);
  /// `seconds` are those since the oldest change that is not yet stored.
  void show_unwritten_state(std::optional<std::int64_t> seconds);
  void count(Counter counter, std::size_t more = 1);

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::string address_;
  std::shared_ptr<prometheus::Exposer> exposer_;
};

}  // namespace updraft::daemon
