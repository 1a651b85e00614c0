#pragma once

#include "matchmaker/daemon/cycle/accountant_store.hpp"
#include "matchmaker/daemon/publish/collector_updaters.hpp"
#include "matchmaker/daemon/publish/listings.hpp"

namespace updraft::daemon {

/// Keeps what the daemon shows of itself, and keeps the collectors' copies of it true. Safe from several threads.
class AdPublisher {
 public:
  AdPublisher(AccountantStore& store, Log& log) : store_(store), log_(log) {}

  /// Call it first, and after each reconfiguration.
  void set_site(const std::shared_ptr<const Site>& site, std::string address);
  void add_cycle(CycleReport report);

  void publish_self();
  /// Publishes the records that others have changed, and those that have jobs, limits or subgroups.
  void publish_records();
  void withdraw();

  [[nodiscard]] std::shared_ptr<const Site> site();
  [[nodiscard]] std::shared_ptr<const CycleReport> last_cycle();
  [[nodiscard]] cedar::WireAd own_ad();

 private:
  void withdraw_locked();

  AccountantStore& store_;
  Log& log_;
  std::int64_t started_ = std::time(nullptr);
  std::mutex mutex_;
  std::int64_t updates_ = 0;  // Of our own ad.
  std::shared_ptr<const Site> site_;
  std::string address_;
  std::unique_ptr<CollectorUpdaters> updaters_;
  std::shared_ptr<const CycleReport> last_cycle_ = std::make_shared<CycleReport>();
  std::deque<CycleFigures> cycles_;
  std::optional<accounting::Records> published_;
};

}  // namespace updraft::daemon
