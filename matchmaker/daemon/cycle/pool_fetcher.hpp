#pragma once

#include "matchmaker/clients/slot_fetcher.hpp"
#include "matchmaker/daemon/cycle/claim_ids.hpp"
#include "matchmaker/daemon/schedds/schedds.hpp"
#include "matchmaker/pool/job_attributes.hpp"

namespace updraft::daemon {

/// What a cycle has fetched.
struct FetchedPool {
  ads::AdList slots;
  Claims claims;
  std::unique_ptr<Schedds> schedds;               ///< With their requests taken.
  std::optional<std::int64_t> collector_started;  ///< Nothing if it is too new to have an ad of its own.
  double seconds_at_collector = 0;
};

/// Fetches a cycle's ads, from the first collector that knows any slot and from the schedds that it names.
class PoolFetcher {
 public:
  /// Throws `cedar::WireError` if no collector answers.
  [[nodiscard]] FetchedPool fetch(const std::shared_ptr<const Site>& site, Log& log);
  [[nodiscard]] bool has_late_answer() { return slow_schedds_.look_at_calls(); }

 private:
  FetchedPool fetch_from(const clients::AdSource& collector, const std::shared_ptr<const Site>& site, Log& log,
                         cedar::Clock::time_point deadline);

  clients::SlotFetcher slot_fetcher_;
  SlowSchedds slow_schedds_;
  std::size_t last_collector_ = 0;  // That served us, and is tried first.
  /// Those that the schedds were last asked for. They seldom change, so the schedds need not wait for the slots.
  std::optional<pool::AttributeNames> job_attributes_;
};

}  // namespace updraft::daemon
