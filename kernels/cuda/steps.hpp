// Programs in the form that the GPU runs. A step leaves its result in an accumulator, which is made of real registers.
// Only a result that is needed later than by the next step goes to a register of the program, in shared memory.
#pragma once

#include "kernels/problem.hpp"

namespace updraft::kernels::gpu {

/// An operand in 32 bits, which take few instructions to decode.
struct Input {
  static constexpr std::uint32_t kVector = 1;  ///< A column or a register. Else it is a constant or a parameter.
  static constexpr std::uint32_t kOwn = 2;     ///< A register or a parameter.
  static constexpr std::uint32_t kIndexUnit = 4;
  static constexpr std::uint32_t kAccumulator = UINT32_MAX;

  std::uint32_t bits = kAccumulator;

  [[nodiscard]] UPDRAFT_HD bool is_accumulator() const { return bits == kAccumulator; }
  [[nodiscard]] UPDRAFT_HD bool is_vector() const { return (bits & kVector) != 0; }
  [[nodiscard]] UPDRAFT_HD bool is_own() const { return (bits & kOwn) != 0; }
  [[nodiscard]] UPDRAFT_HD std::uint32_t index() const { return bits / kIndexUnit; }
};

/// An operation, and whether it takes `b` before `a`.
UPDRAFT_HD constexpr std::uint16_t code_of(Op op, bool is_swapped = false) {
  return static_cast<std::uint16_t>(2 * static_cast<unsigned>(op) + (is_swapped ? 1 : 0));
}

/// `a` is the accumulator or a vector, and the others are never the accumulator. It is aligned, so that one load
/// fetches it.
struct alignas(16) Step {
  static constexpr std::uint16_t kNoTarget = UINT16_MAX;
  static constexpr std::uint16_t kCopy = code_of(Op::kSelect, true);  ///< Gives `b`. No select is swapped.

  std::uint16_t code = kCopy;
  std::uint16_t target = kNoTarget;
  Input a{};
  Input b{};
  Input c{};
};

struct Steps {
  std::vector<Step> steps;
  std::vector<Range> programs;  ///< Of `steps`, by `Call::program`. None is empty.
  std::uint32_t registers = 0;
};

[[nodiscard]] Steps steps_of(const Problem& problem);

}  // namespace updraft::kernels::gpu
