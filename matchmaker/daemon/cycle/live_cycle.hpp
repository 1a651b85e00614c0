#pragma once

#include "matchmaker/daemon/cycle/accountant_store.hpp"
#include "matchmaker/daemon/cycle/cycle_report.hpp"
#include "matchmaker/daemon/cycle/open_matches.hpp"
#include "matchmaker/daemon/cycle/pool_fetcher.hpp"
#include "matchmaker/daemon/cycle/unseen_usage.hpp"

namespace updraft::daemon {

/// Runs cycles on a live pool: gathers, calls the driver, and tells the schedds.
class LiveCycles {
 public:
  /// It borrows all of them.
  LiveCycles(AccountantStore& store, Log& log, const plan::Engine& engine)
      : store_(store), log_(log), engine_(engine) {}

  /// `match_log` may be null. If it throws, nothing has been matched or charged.
  [[nodiscard]] CycleReport run(const std::shared_ptr<const Site>& site, Log* match_log);
  /// Whether a schedd that a cycle went on without has answered since the last call.
  [[nodiscard]] bool has_late_answer() { return fetcher_.has_late_answer(); }
  /// Whether a limit or a machine will have room again once the ads show what became of the matches.
  [[nodiscard]] bool has_room_to_hand_on() const { return open_matches_.any_leaves_room(); }

 private:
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
};

}  // namespace updraft::daemon
