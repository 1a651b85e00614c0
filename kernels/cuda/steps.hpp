// Programs in the form that the GPU runs. A step leaves its result in an accumulator, which is made of real registers.
// Only a result that is needed later than by the next step goes to a register of the program, in shared memory.
#pragma once

#include "kernels/problem.hpp"

namespace updraft::kernels::gpu {

/// An operand in 32 bits.
struct Input {
  enum class Source : std::uint8_t { kConstant, kParameter, kColumn, kRegister, kAccumulator };

  static constexpr std::uint32_t kSourceBits = 3;

  std::uint32_t bits = 0;

  [[nodiscard]] static Input of(Source source, std::uint32_t index) {
    return {index << kSourceBits | static_cast<std::uint32_t>(source)};
  }
  [[nodiscard]] UPDRAFT_HD Source source() const { return static_cast<Source>(bits % (1U << kSourceBits)); }
  [[nodiscard]] UPDRAFT_HD std::uint32_t index() const { return bits >> kSourceBits; }
};

/// Aligned, so that one load fetches it.
struct alignas(16) Step {
  static constexpr std::uint16_t kNoTarget = UINT16_MAX;
  static constexpr std::uint16_t kCopy = UINT16_MAX;

  std::uint16_t op = kCopy;  ///< An `Op`, or `kCopy`, which gives `a`.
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
