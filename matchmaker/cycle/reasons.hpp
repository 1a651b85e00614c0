#pragma once

#include "matchmaker/cycle/allocator.hpp"

namespace updraft::cycle {

/// By ad, why its jobs that are left got no slot. `group_limits` are the share policy's. No grant can follow.
[[nodiscard]] std::vector<Refusal> find_reasons(Allocator& allocator, std::span<const double> group_limits);

}  // namespace updraft::cycle
