// What keeps the accounts true when a clock has been wrong.
#pragma once

#include "matchmaker/accounting/record.hpp"
#include "matchmaker/shares/usage_history.hpp"

namespace updraft::store {

/// For a clock that has stepped by `seconds`. The step charges and decays nothing, and leases keep their length.
void follow_step(accounting::Records& records, shares::UsageHistories& histories, std::int64_t seconds);

/// Lets what was last updated after `now`, or more than `longest_gap` before it, go on from `now`. Returns the time of
/// one such update.
std::optional<std::int64_t> take_present_time(accounting::Records& records, shares::UsageHistories& histories,
                                              std::int64_t now, std::int64_t longest_gap);

}  // namespace updraft::store
