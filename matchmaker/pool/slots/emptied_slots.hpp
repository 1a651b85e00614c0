#pragma once

#include "host/ads/ad_list.hpp"

namespace updraft::pool {

inline constexpr std::string_view kIsDraining = R"(Draining =?= true || State =?= "Drained")";

/// The same slots, but none is draining, and each partitionable one has all of its resources and devices.
[[nodiscard]] ads::AdList as_whole_machines(const ads::AdList& slots);

/// Slots as they would be with no job: none is claimed, and the dynamic ones are back in their parents.
[[nodiscard]] ads::AdList without_jobs(const ads::AdList& slots);

}  // namespace updraft::pool
