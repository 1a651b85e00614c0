// What a cycle leaves for the tools and the metrics to see.
#pragma once

#include <set>

#include "matchmaker/clients/slot_fetcher.hpp"
#include "matchmaker/negotiation/decisions.hpp"

namespace updraft::daemon {

struct GroupFigures {
  double quota = 0;
  double subtree_quota = 0;
  double requested = 0;
  double usage = 0;
};

/// The figures that are kept of several cycles.
struct CycleFigures {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::map<std::string, double> seconds{};  ///< By phase.
  std::size_t slots = 0;
  std::size_t candidates = 0;
  std::size_t schedds = 0;
  std::size_t submitters = 0;
  std::size_t idle_jobs = 0;
  std::size_t matches = 0;
  std::map<negotiation::Cause, std::size_t> rejections{};
  std::set<std::string> failed_submitters{};
};

struct CycleReport {
  CycleFigures figures;
  std::map<std::string, GroupFigures> groups{};
  std::map<std::string, negotiation::Entitlement> submitters{};  ///< Those that have jobs.
  pool::ConcurrencyDemand concurrency{};
  clients::ClaimedSlots claimed{};
};

/// What came of a look at the pool between two cycles.
struct RoundReport {
  bool has_asked_schedds = false;
  std::size_t matches = 0;
  std::optional<std::size_t> left_to_cycle{};  ///< Machines, if it has negotiated.
};

}  // namespace updraft::daemon
