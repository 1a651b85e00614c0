#pragma once

#include <cmath>

#include "kernels/host_device.hpp"

namespace updraft::kernels {

inline constexpr double kBestRealPriority = 0.5;

/// The share of a real priority that outlasts `elapsed` seconds. The host computes it, since `pow` may round
/// differently on a device.
[[nodiscard]] inline double retention(double elapsed, double half_life) {
  return elapsed > 0 ? std::pow(0.5, elapsed / half_life) : 1.0;
}

/// A real priority after a time in which its user held `usage` on average.
UPDRAFT_HD inline double decayed(double priority, double usage, double retention) {
  const double next = retention * priority + (1 - retention) * usage;
  return next > kBestRealPriority ? next : kBestRealPriority;
}

}  // namespace updraft::kernels
