#pragma once

#include "matchmaker/cycle/accounts.hpp"

namespace updraft::cycle {

/// A grant of a partitionable slot is charged all that its schedd might take. This marks the refusals, by ad, whose
/// ceiling or quota has room for the job beside the jobs that will really start. `quotas` are by group.
void mark_reserved_limits(const Inputs& inputs, const Accounts& accounts, std::span<const double> quotas,
                          std::span<const Grant> grants, std::span<Refusal> refusals);

}  // namespace updraft::cycle
