#pragma once

#include "matchmaker/accounting/accountant.hpp"
#include "matchmaker/snapshot/demand.hpp"
#include "matchmaker/snapshot/pool.hpp"

namespace updraft::snapshot {

/// What the accountant learns from a snapshot: each group, and each submitter that has jobs or holds slots.
[[nodiscard]] std::vector<accounting::Observation> observe(const std::map<std::string, accounting::Usage>& in_use,
                                                           const Demand& demand, const policy::GroupTree& groups);

}  // namespace updraft::snapshot
