#pragma once

#include "host/cedar/messages/wire_ad.hpp"
#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::daemon {

/// The ad that a schedd gets with a match: the slot's own, what a negotiator adds, and what holds the schedd to the
/// match. Safe from several threads.
[[nodiscard]] cedar::WireAd matched_ad(const negotiation::Inputs& inputs, const negotiation::Match& match);

/// In lower case. Empty if the job has none on this slot.
[[nodiscard]] std::string matched_limits(const negotiation::Inputs& inputs, const negotiation::Match& match);

}  // namespace updraft::daemon
