// Attributes whose values change during a cycle, such as usage or what is left of a carved slot.
#pragma once

#include <bit>
#include <cmath>
#include <functional>

#include "host/plan/sides.hpp"

namespace updraft::plan {

/// Lays the present values of the moving attributes over the ad at an index of one side.
using Amend = std::function<void(Side, std::uint32_t, classad::AmendedAd&)>;

/// A moving attribute that the kernels are to follow. Programs are compiled for the values that it is expected to have,
/// and wherever it has another, the reference evaluator takes over.
struct MovingNumber {
  Side side;
  const ads::Column* column;  ///< Null if no ad has it.
  classad::Type type;         ///< Integer or real.
  double low;
  double high;

  [[nodiscard]] bool expects(double value) const {
    return value >= low && value <= high && (type == classad::Type::kReal || value == std::floor(value));
  }
};

/// Some moving numbers, with a bit for each place in their list.
using NumberSet = std::uint64_t;
inline constexpr std::size_t kMostMovingNumbers = 64;

/// Goes through their places, for as long as `holds` does.
template <class Holds>
bool all_of(NumberSet numbers, const Holds& holds) {
  for (; numbers != 0; numbers &= numbers - 1) {
    if (!holds(static_cast<std::size_t>(std::countr_zero(numbers)))) return false;
  }
  return true;
}

struct Moving {
  Amend amend{};
  std::vector<MovingNumber> numbers{};  ///< Any beyond `kMostMovingNumbers` are not followed.
};

}  // namespace updraft::plan
