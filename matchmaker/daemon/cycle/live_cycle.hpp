#pragma once

#include "matchmaker/daemon/cycle/accountant_store.hpp"
#include "matchmaker/daemon/cycle/cycle_report.hpp"
#include "matchmaker/daemon/cycle/open_matches.hpp"
#include "matchmaker/daemon/cycle/pool_fetcher.hpp"
#include "matchmaker/daemon/cycle/unseen_usage.hpp"
#include "matchmaker/driver/driver.hpp"

namespace updraft::daemon {

/// Runs cycles and quick rounds on a live pool: gathers, calls the driver, and tells the schedds.
class LiveCycles {
 public:
  /// It borrows all of them.
  LiveCycles(AccountantStore& store, Log& log, const plan::Engine& engine)
      : store_(store), log_(log), engine_(engine), open_matches_(store.path() + ".matches") {}

  /// `match_log` may be null. If it throws, nothing has been matched or charged.
  [[nodiscard]] CycleReport run(const std::shared_ptr<const Site>& site, Log* match_log);
  /// Hands out free slots, if anything has happened that may lead to a match. Call it only after a cycle.
  [[nodiscard]] RoundReport run_quick_round(const std::shared_ptr<const Site>& site, Log* match_log);

  [[nodiscard]] PoolFetcher& fetcher() { return fetcher_; }

 private:
  void negotiate_round(const Site& site, FetchedPool& fetched, Log* match_log, RoundReport& report);
  /// Sends the matches, counts those that were sent, and returns all that is in use from then on.
  driver::InUse tell_schedds(const negotiation::Inputs& inputs, const negotiation::Decisions& decisions,
                             FetchedPool& fetched, Log* match_log, std::size_t& count);
  pool::Pool survey(const Site& site, FetchedPool& fetched, classad::EvalGlobals globals);
  void allow_for_restarts(const Site& site, const FetchedPool& fetched, std::int64_t now);

  AccountantStore& store_;
  Log& log_;
  plan::Engine engine_;
  PoolFetcher fetcher_;
  OpenMatches open_matches_;
  UnseenUsage unseen_;
  std::optional<std::int64_t> known_collector_start_;
  bool collector_had_ad_ = true;
  bool has_surveyed_ = false;
};

}  // namespace updraft::daemon
