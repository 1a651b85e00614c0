#pragma once

#include "matchmaker/daemon/cycle/pool_fetcher.hpp"
#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::daemon {

struct Delivery {
  std::vector<negotiation::Match> sent;
  /// Each with its claim id. Also those that may or may not have arrived.
  std::vector<std::pair<negotiation::Match, std::string>> tried;
};

/// Tells the schedds a cycle's decisions. Writes HTCondor's lines for those that were sent to `log`, and to
/// `match_log` unless that is null.
[[nodiscard]] Delivery deliver(const negotiation::Inputs& inputs, const negotiation::Decisions& decisions,
                               FetchedPool& fetched, Log& log, Log* match_log);

}  // namespace updraft::daemon
