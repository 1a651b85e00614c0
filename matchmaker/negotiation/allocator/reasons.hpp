#pragma once

#include "matchmaker/negotiation/allocator/allocator.hpp"

namespace updraft::negotiation {

/// By ad, why its jobs that are left got no slot. `group_limits` are the share policy's. No match can follow.
[[nodiscard]] std::vector<Refusal> find_reasons(Allocator& allocator, std::span<const double> group_limits);

}  // namespace updraft::negotiation
