#pragma once

#include "matchmaker/negotiation/condor/fair_share.hpp"
#include "matchmaker/negotiation/group_quotas.hpp"

namespace updraft::negotiation {

/// Serves the groups one after another, in rounds that pass on what a group could not use.
/// Returns, by group, the most that it was allowed in the end.
std::vector<double> serve_groups(const Inputs& inputs, std::vector<GroupQuota> quotas, const Accounts& accounts,
                                 FairShare& fair_share);

}  // namespace updraft::negotiation
