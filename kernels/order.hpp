// The order of slots for a job, on every back end.
#pragma once

#include <cmath>

#include "kernels/problem.hpp"

namespace updraft::kernels {

inline constexpr std::uint32_t kNoSlot = UINT32_MAX;

/// A slot with its keys. Unused keys are 0.
struct Ranked {
  double keys[kMaxKeys] = {};  // NOLINT(modernize-avoid-c-arrays): device code cannot call std::array.
  std::uint32_t slot = kNoSlot;
};

/// The same, wherever the keys lie.
struct RankedView {
  const double* keys;
  std::uint32_t stride;
  std::uint32_t slot;

  [[nodiscard]] UPDRAFT_HD double key(std::uint32_t index) const {
    return keys[static_cast<std::size_t>(index * stride)];
  }
};

/// NaN sorts with the lowest.
UPDRAFT_HD inline double sortable(double key) { return key == key ? key : -HUGE_VAL; }

/// By falling keys, and then by rising index.
UPDRAFT_HD inline bool precedes(RankedView left, RankedView right, std::uint32_t keys) {
  UPDRAFT_NO_UNROLL
  for (std::uint32_t i = 0; i < keys; ++i) {
    const double mine = sortable(left.key(i));
    const double theirs = sortable(right.key(i));
    if (mine != theirs) return mine > theirs;
  }
  return left.slot < right.slot;
}

struct Precedes {
  UPDRAFT_HD bool operator()(const Ranked& left, const Ranked& right) const {
    return precedes({left.keys, 1, left.slot}, {right.keys, 1, right.slot}, kMaxKeys);
  }
};

}  // namespace updraft::kernels
