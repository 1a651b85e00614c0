#pragma once

#include "host/cedar/wire_ad.hpp"
#include "matchmaker/cycle/cycle.hpp"

namespace updraft::daemon {

/// The ad that a schedd gets with a grant: the slot's own, what a negotiator adds, and what holds the schedd to the
/// grant. Safe from several threads.
[[nodiscard]] cedar::WireAd granted_ad(const cycle::Inputs& inputs, const cycle::Grant& grant);

/// In lower case. Empty if the job has none on this slot.
[[nodiscard]] std::string matched_limits(const cycle::Inputs& inputs, const cycle::Grant& grant);

}  // namespace updraft::daemon
