// A value for each lane of a warp, and loops over lanes that the compiler can vectorise.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace updraft::ptx {

inline constexpr unsigned kLanes = 32;

/// A bit for each lane of a warp.
using Mask = std::uint32_t;
inline constexpr Mask kAllLanes = ~Mask{0};

inline unsigned first_lane(Mask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

/// One register of a warp. The bits above the register's own width mean nothing, and a predicate is bit 0.
struct alignas(64) Lanes : std::array<std::uint64_t, kLanes> {};

/// A table, since SSE2 cannot shift the elements of a vector by different amounts.
inline constexpr Lanes kLaneBit = [] {
  Lanes bits{};
  for (unsigned lane = 0; lane < kLanes; ++lane) bits[lane] = std::uint64_t{1} << lane;
  return bits;
}();

/// 1 or 0. It is arithmetic, since SSE2 cannot compare 64-bit elements.
inline std::uint64_t is_zero(std::uint64_t value) { return (~value & (value - 1)) >> 63; }

/// The lanes for which bit 0 of `test(lane)` is set.
template <class Test>
Mask lanes_where(Test test) {
  std::uint64_t lanes = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) lanes |= kLaneBit[lane] & (0 - (test(lane) & 1));
  return static_cast<Mask>(lanes);
}

template <class Visit>
void for_each_lane(Mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

/// Copies the chosen lanes, and leaves the others.
inline void assign(Lanes& to, const Lanes& from, Mask lanes) {
  if (lanes == kAllLanes) {
    to = from;
    return;
  }
#pragma omp simd
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const std::uint64_t keep = 0 - is_zero(lanes & kLaneBit[lane]);
    to[lane] = (to[lane] & keep) | (from[lane] & ~keep);
  }
}

}  // namespace updraft::ptx
