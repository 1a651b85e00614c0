#pragma once

#include "host/ads/ad_list.hpp"

namespace updraft::simulate {

/// One machine that the negotiator carves, so that a job may have any number of the cores.
[[nodiscard]] ads::AdList one_machine(std::int64_t cores);

}  // namespace updraft::simulate
