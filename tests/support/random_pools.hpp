#pragma once

#include "tests/support/pools.hpp"

namespace updraft::testing {

inline constexpr std::array kSubmitters = {"a.ada", "a.bo", "b.x.cy", "b.di", "eve"};
inline constexpr double kCeiling = 9;        ///< Of a.ada.
inline constexpr std::size_t kLicences = 3;  ///< Each job of b.x.cy needs one.

/// With groups, preemption, policy that reads usage, both kinds of partitionable slot, GPUs and offline machines.
/// With `hide_ranks`, the ranks have no kernel form, so that without tables they take the plain sort.
[[nodiscard]] PoolTexts random_pool(std::uint64_t seed, bool hide_ranks = false);

}  // namespace updraft::testing
