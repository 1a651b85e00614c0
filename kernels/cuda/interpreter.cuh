// Runs programs on a warp's tile. Decoding a step is shared among a lane's eight slots, and never parts the lanes.
#pragma once

#include "kernels/cuda/launches.hpp"

namespace updraft::kernels::gpu {

inline constexpr unsigned kAllLanes = 0xFFFFFFFFU;

/// A bit for each of a lane's slots.
using LaneBits = std::uint32_t;

__device__ __forceinline__ bool any_lane(bool holds) { return __any_sync(kAllLanes, holds) != 0; }

/// Where a tile holds the value of one of a lane's slots: in pairs, with the lanes' pairs side by side.
UPDRAFT_HD constexpr std::uint32_t place_in_tile(std::uint32_t lane, std::uint32_t index) {
  return index / 2 * 2 * kLanes + lane * 2 + index % 2;
}

/// A number for each of a lane's slots. Indices must be constants, or it would leave the GPU's registers.
struct Values {
  double of[kLaneSlots];

  /// `first` is the place of this lane's first value.
  __device__ __forceinline__ void load(const double* first) {
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneSlots; i += 2) {
      const double2 pair = *reinterpret_cast<const double2*>(first + place_in_tile(0, i));
      of[i] = pair.x;
      of[i + 1] = pair.y;
    }
  }

  __device__ __forceinline__ void store(double* first) const {
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneSlots; i += 2) {
      *reinterpret_cast<double2*>(first + place_in_tile(0, i)) = {of[i], of[i + 1]};
    }
  }

  template <class Test>
  __device__ __forceinline__ LaneBits where(Test holds) const {
    LaneBits bits = 0;
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneSlots; ++i) bits |= holds(of[i]) ? 1U << i : 0U;
    return bits;
  }
};

/// All lanes of a warp call each function together.
class Interpreter {
 public:
  /// `registers` is the warp's own, with a tile for each.
  __device__ Interpreter(const Code& code, const Tiles& tiles, double* registers)
      : code_(code), tiles_(tiles), registers_(registers + place_in_tile(lane(), 0)) {}

  __device__ static std::uint32_t lane() { return threadIdx.x % kLanes; }

  __device__ void move_to(std::uint32_t tile) { tile_ = tile; }
  /// Of a bit row, the one with this lane's slots.
  __device__ std::uint32_t byte() const { return tile_ * kLanes + lane(); }
  __device__ std::uint32_t first_slot() const { return byte() * kLaneSlots; }

  __device__ __forceinline__ Values run(Call call) const {
    const Range program = code_.programs[call.program];
    const Step* next = code_.steps + program.first;
    const Step* const end = next + program.count;
    Values result{};
    do {
      const Step step = same_bits<Step>(*reinterpret_cast<const uint4*>(next));
      execute_step(step, call, result);
      if (step.target != Step::kNoTarget) result.store(registers_ + step.target * kWarpSlots);
    } while (++next != end);
    return result;
  }

  __device__ __forceinline__ LaneBits keep_shared(Range uses, LaneBits bits) const {
#pragma unroll 1
    for (std::uint32_t use = uses.first; use < uses.first + uses.count; ++use) {
      bits &= tiles_.shared_rows[code_.shared_uses[use] * tiles_.row_bytes() + byte()];
    }
    return bits;
  }

  /// Ends as soon as no lane has a slot left.
  __device__ __forceinline__ LaneBits keep_passing(const Call* tests, std::uint32_t count, LaneBits bits) const {
    for (std::uint32_t i = 0; i < count && any_lane(bits != 0); ++i) {
      bits &= run(tests[i]).where([](double value) { return value != 0; });
    }
    return bits;
  }

 private:
  /// Leaves `values` as they are for the accumulator.
  __device__ __forceinline__ void fetch(Input input, Call call, Values& values) const {
    using enum Input::Source;
    if (input.source() == kAccumulator) return;
    if (input.source() == kColumn) {
      values.load(tiles_.columns + input.index() * tiles_.column_length() + tile_ * kWarpSlots +
                  place_in_tile(lane(), 0));
    } else if (input.source() == kRegister) {
      values.load(registers_ + input.index() * kWarpSlots);
    } else {
      const double scalar = code_.scalars[input.index() + (input.source() == kParameter ? call.parameters : 0)];
#pragma unroll
      for (double& value : values.of) value = scalar;
    }
  }

  __device__ __forceinline__ Values operand(Input input, Call call, const Values& accumulator) const {
    if (input.source() == Input::Source::kAccumulator) return accumulator;
    Values values;
    fetch(input, call, values);
    return values;
  }

  template <Op kOp>
  __device__ __forceinline__ void each(Values& a, const Values& b, const Values& c = {}) const {
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneSlots; ++i) a.of[i] = execute(kOp, a.of[i], b.of[i], c.of[i], code_.tables);
  }

  /// For operations that are rare and long. The values take turns in the first place, so their code stands once.
  __device__ __forceinline__ static void in_turn(Op op, Values& a, Values b) {
#pragma unroll 1
    for (std::uint32_t turn = 0; turn < kLaneSlots; ++turn) {
      const std::int64_t result = wide_result(op, same_bits<std::int64_t>(a.of[0]), same_bits<std::int64_t>(b.of[0]));
#pragma unroll
      for (std::uint32_t i = 1; i < kLaneSlots; ++i) a.of[i - 1] = a.of[i], b.of[i - 1] = b.of[i];
      a.of[kLaneSlots - 1] = same_bits<double>(result);
    }
  }

  __device__ __forceinline__ void execute_step(const Step& step, Call call, Values& a) const {
    const Values b = operand(step.b, call, a);
    const auto op = static_cast<Op>(step.op);
    if (op == Op::kSelect || op == Op::kLookUp) {
      const Values c = operand(step.c, call, a);
      fetch(step.a, call, a);
      return op == Op::kSelect ? each<Op::kSelect>(a, b, c) : each<Op::kLookUp>(a, b, c);
    }
    fetch(step.a, call, a);
    if (step.op == Step::kCopy) return;
    switch (op) {
      case Op::kAdd: return each<Op::kAdd>(a, b);
      case Op::kSubtract: return each<Op::kSubtract>(a, b);
      case Op::kMultiply: return each<Op::kMultiply>(a, b);
      case Op::kDivide: return each<Op::kDivide>(a, b);
      case Op::kQuotient: return each<Op::kQuotient>(a, b);
      case Op::kLess: return each<Op::kLess>(a, b);
      case Op::kLessOrEqual: return each<Op::kLessOrEqual>(a, b);
      case Op::kEqual: return each<Op::kEqual>(a, b);
      case Op::kNotEqual: return each<Op::kNotEqual>(a, b);
      case Op::kAnd: return each<Op::kAnd>(a, b);
      case Op::kOr: return each<Op::kOr>(a, b);
      case Op::kToFloat: return each<Op::kToFloat>(a, b);
      case Op::kToWide: return each<Op::kToWide>(a, b);
      case Op::kFromWide: return each<Op::kFromWide>(a, b);
      case Op::kWideAdd: return each<Op::kWideAdd>(a, b);
      case Op::kWideSubtract: return each<Op::kWideSubtract>(a, b);
      case Op::kWideMultiply: return each<Op::kWideMultiply>(a, b);
      case Op::kWideLess: return each<Op::kWideLess>(a, b);
      case Op::kWideEqual: return each<Op::kWideEqual>(a, b);
      default: return in_turn(op, a, b);
    }
  }

  const Code& code_;
  const Tiles& tiles_;
  double* registers_;
  std::uint32_t tile_ = 0;
};

}  // namespace updraft::kernels::gpu
