// The slots that a replay starts with.
#pragma once

#include "host/ads/ad_list.hpp"

namespace updraft::simulate {

/// One machine that the negotiator carves, so that a job may have any number of the cores.
[[nodiscard]] ads::AdList one_machine(std::int64_t cores);

/// Saved slots as they would be with no job: none is claimed, and the dynamic ones are back in their parents.
[[nodiscard]] ads::AdList without_jobs(const ads::AdList& slots);

}  // namespace updraft::simulate
