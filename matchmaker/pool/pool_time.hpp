#pragma once

#include "host/ads/ad_list.hpp"
#include "host/classad/evaluator.hpp"

namespace updraft::pool {

/// When the ads were saved: the newest `MyCurrentTime` of the slots or `ServerTime` of the jobs. A machine whose clock
/// is far ahead of most others is left out and named, so that it cannot move the whole pool's time.
[[nodiscard]] std::optional<classad::Epoch> time_of(const ads::AdList& slots, const ads::AdList& jobs,
                                                    base::Diagnostics& warnings);

}  // namespace updraft::pool
