#pragma once

#include "matchmaker/cycle/cycle.hpp"
#include "matchmaker/daemon/gathering.hpp"

namespace updraft::daemon {

struct Delivery {
  std::vector<cycle::Grant> sent;
  std::set<std::string> claim_ids;  ///< Also those of grants that may or may not have arrived.
};

/// Tells the schedds a cycle's decisions. Writes HTCondor's lines for those that were sent to each of `logs` that is
/// not null.
[[nodiscard]] Delivery deliver(const cycle::Inputs& inputs, const cycle::Decisions& decisions, Gathered& gathered,
                               std::initializer_list<Log*> logs);

}  // namespace updraft::daemon
