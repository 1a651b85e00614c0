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

  __device__ __forceinline__ double operator[](std::uint32_t index) const { return of[index]; }

  __device__ __forceinline__ void fill(double scalar) {
#pragma unroll
    for (double& value : of) value = scalar;
  }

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

/// The same number for all of them.
struct Same {
  double value;

  __device__ __forceinline__ double operator[](std::uint32_t /*index*/) const { return value; }
};

/// All lanes of a warp call each function together.
class Interpreter {
 public:
  /// `registers` is the warp's own, with a tile for each.
  __device__ Interpreter(const Code& code, const Tiles& tiles, double* registers)
      : code_(code), tiles_(tiles), registers_(registers + place_in_tile(lane(), 0)) {}

  __device__ static std::uint32_t lane() { return threadIdx.x % kLanes; }

  __device__ void move_to(std::uint32_t tile) {
    tile_ = tile;
    columns_ = tiles_.columns + std::size_t{tile} * tiles_.column_count * kWarpSlots + place_in_tile(lane(), 0);
  }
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

  /// Ends as soon as no lane has a slot left. A test that ends one tile is likely to end the next, so it goes first.
  __device__ __forceinline__ LaneBits keep_passing(const Call* tests, std::uint32_t count, LaneBits bits) {
    for (std::uint32_t left = count; left > 0; --left) {
      bits &= run(tests[first_test_]).where([](double value) { return value != 0; });
      if (!any_lane(bits != 0)) break;
      if (++first_test_ == count) first_test_ = 0;
    }
    return bits;
  }

 private:
  __device__ __forceinline__ double scalar(Input input, Call call) const {
    return code_.scalars[input.index() + (input.is_own() ? call.parameters : 0)];
  }

  __device__ __forceinline__ const double* vector(Input input) const {
    return (input.is_own() ? registers_ : columns_) + std::size_t{input.index()} * kWarpSlots;
  }

  __device__ __forceinline__ Values fetch(Input input, Call call) const {
    Values values;
    if (input.is_vector()) {
      values.load(vector(input));
    } else {
      values.fill(scalar(input, call));
    }
    return values;
  }

  template <Op kOp, bool kIsSwapped = false, class Operand>
  __device__ __forceinline__ bool each(Values& a, const Operand& b, const Values& c = {}) const {
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneSlots; ++i) {
      a.of[i] = kIsSwapped ? execute(kOp, b[i], a[i], 0, nullptr) : execute(kOp, a[i], b[i], c[i], code_.tables);
    }
    return true;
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

  /// False if the operation is none of those that are worth a form for each kind of operand.
  template <class Operand>
  __device__ __forceinline__ bool execute_common(std::uint32_t code, Values& a, const Operand& b) const {
    switch (code) {
      case code_of(Op::kAdd): return each<Op::kAdd>(a, b);
      case code_of(Op::kSubtract): return each<Op::kSubtract>(a, b);
      case code_of(Op::kSubtract, true): return each<Op::kSubtract, true>(a, b);
      case code_of(Op::kMultiply): return each<Op::kMultiply>(a, b);
      case code_of(Op::kLess): return each<Op::kLess>(a, b);
      case code_of(Op::kLess, true): return each<Op::kLess, true>(a, b);
      case code_of(Op::kLessOrEqual): return each<Op::kLessOrEqual>(a, b);
      case code_of(Op::kLessOrEqual, true): return each<Op::kLessOrEqual, true>(a, b);
      default: return false;
    }
  }

  __device__ __forceinline__ bool execute_other(const Step& step, Call call, Values& a, const Values& b) const {
    switch (step.code) {
      case code_of(Op::kDivide): return each<Op::kDivide>(a, b);
      case code_of(Op::kDivide, true): return each<Op::kDivide, true>(a, b);
      case code_of(Op::kQuotient): return each<Op::kQuotient>(a, b);
      case code_of(Op::kQuotient, true): return each<Op::kQuotient, true>(a, b);
      case code_of(Op::kEqual): return each<Op::kEqual>(a, b);
      case code_of(Op::kNotEqual): return each<Op::kNotEqual>(a, b);
      case code_of(Op::kAnd): return each<Op::kAnd>(a, b);
      case code_of(Op::kOr): return each<Op::kOr>(a, b);
      case code_of(Op::kSelect): return each<Op::kSelect>(a, b, fetch(step.c, call));
      case Step::kCopy: return a = b, true;
      case code_of(Op::kToFloat): return each<Op::kToFloat>(a, b);
      case code_of(Op::kLookUp): return each<Op::kLookUp>(a, b, fetch(step.c, call));
      case code_of(Op::kLookUpBit): return each<Op::kLookUpBit>(a, b, fetch(step.c, call));
      case code_of(Op::kToWide): return each<Op::kToWide>(a, b);
      case code_of(Op::kFromWide): return each<Op::kFromWide>(a, b);
      case code_of(Op::kWideAdd): return each<Op::kWideAdd>(a, b);
      case code_of(Op::kWideSubtract): return each<Op::kWideSubtract>(a, b);
      case code_of(Op::kWideMultiply): return each<Op::kWideMultiply>(a, b);
      case code_of(Op::kWideLess): return each<Op::kWideLess>(a, b);
      case code_of(Op::kWideEqual): return each<Op::kWideEqual>(a, b);
      default: return false;
    }
  }

  __device__ __forceinline__ void execute_step(const Step& step, Call call, Values& a) const {
    if (!step.a.is_accumulator()) a.load(vector(step.a));
    Values b;
    if (step.b.is_vector()) {
      b.load(vector(step.b));
      if (execute_common(step.code, a, b)) return;
    } else {
      const Same same{scalar(step.b, call)};
      if (execute_common(step.code, a, same)) return;
      b.fill(same.value);
    }
    if (!execute_other(step, call, a, b)) in_turn(static_cast<Op>(step.code / 2), a, b);
  }

  const Code& code_;
  const Tiles& tiles_;
  double* registers_;
  const double* columns_ = nullptr;
  std::uint32_t tile_ = 0;
  std::uint32_t first_test_ = 0;
};

}  // namespace updraft::kernels::gpu
