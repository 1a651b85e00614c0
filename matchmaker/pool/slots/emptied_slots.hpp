#pragma once

#include "host/ads/ad_list.hpp"

namespace updraft::pool {

/// The same slots, but each partitionable one with all of its resources and devices, whatever jobs hold of them.
[[nodiscard]] ads::AdList as_whole_machines(const ads::AdList& slots);

/// Slots as they would be with no job: none is claimed, and the dynamic ones are back in their parents.
[[nodiscard]] ads::AdList without_jobs(const ads::AdList& slots);

/// The same of the partitionable ones alone.
[[nodiscard]] ads::AdList drained(const ads::AdList& slots);

}  // namespace updraft::pool
