#pragma once

#include <cstdint>
#include <numeric>

namespace updraft::kernels {

/// Ranks often rise along the slots, and then every tile would replace all of the best slots found so far. So top-k
/// takes the tiles this far apart. It reaches all of them, and by the golden ratio it spreads any run of them evenly.
[[nodiscard]] inline std::uint32_t leap_for(std::uint32_t tiles) {
  auto leap = static_cast<std::uint32_t>(tiles * 0.618);
  while (std::gcd(leap, tiles) != 1) ++leap;
  return leap;
}

}  // namespace updraft::kernels
