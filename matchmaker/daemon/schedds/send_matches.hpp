#pragma once

#include "matchmaker/daemon/cycle/open_matches.hpp"
#include "matchmaker/daemon/cycle/pool_fetcher.hpp"
#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::daemon {

/// Tells the schedds a cycle's or a round's decisions, and returns the matches that were sent. Those that may or may
/// not have arrived are open too. Writes HTCondor's lines to `log`, and to `match_log` unless that is null.
[[nodiscard]] std::vector<negotiation::Match> deliver(const negotiation::Inputs& inputs,
                                                      const negotiation::Decisions& decisions, FetchedPool& fetched,
                                                      OpenMatches& open, Log& log, Log* match_log);

}  // namespace updraft::daemon
