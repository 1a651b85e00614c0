#include "kernels/cpu/tile.hpp"

#include <algorithm>

#include "kernels/decay.hpp"

// Highway compiles this file once for each instruction set, by including it again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace updraft::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kMaxLanes = 8;
using Doubles = hn::CappedTag<double, kMaxLanes>;
using Vector = hn::Vec<Doubles>;

/// An operand that has a value for each slot of a tile.
struct Each {
  const double* values;

  [[nodiscard]] HWY_INLINE Vector load(std::size_t index) const { return hn::LoadU(Doubles(), values + index); }
};

/// One that has the same for all.
struct Same {
  double value;

  [[nodiscard]] HWY_INLINE Vector load(std::size_t /*index*/) const { return hn::Set(Doubles(), value); }
};

/// Either. A scalar is stored once per lane and read with a mask of 0, which spares rare operations a loop per kind.
struct Stream {
  const double* values;
  std::size_t mask;

  [[nodiscard]] HWY_INLINE Vector load(std::size_t index) const {
    return hn::LoadU(Doubles(), values + (index & mask));
  }
  [[nodiscard]] double at(std::size_t index) const { return values[index & mask]; }
};

struct Sources {
  const ProblemView& problem;
  Call call;
  std::size_t first_slot;
  std::span<Tile> registers;

  [[nodiscard]] const double* column(Operand operand) const {
    return problem.columns + operand.index * problem.stride + first_slot;
  }
  [[nodiscard]] double scalar(Operand operand) const { return problem.scalar(operand, call); }
  [[nodiscard]] Stream open(Operand operand, std::array<double, kMaxLanes>& lanes) const {
    if (operand.source == Operand::Source::kRegister) return {registers[operand.index].values.data(), SIZE_MAX};
    if (operand.source == Operand::Source::kColumn) return {column(operand), SIZE_MAX};
    hn::StoreU(hn::Set(Doubles(), scalar(operand)), Doubles(), lanes.data());
    return {lanes.data(), 0};
  }
};

template <Op kOp>
HWY_INLINE Vector execute_vector(Vector a, Vector b, Vector c) {
  const Vector zero = hn::Zero(Doubles());
  const Vector one = hn::Set(Doubles(), 1.0);
  switch (kOp) {
    case Op::kAdd: return hn::Add(a, b);
    case Op::kSubtract: return hn::Sub(a, b);
    case Op::kMultiply: return hn::Mul(a, b);
    case Op::kDivide: return hn::Div(a, b);
    case Op::kQuotient: return hn::IfThenZeroElse(hn::Eq(b, zero), hn::Trunc(hn::Div(a, b)));
    case Op::kLess: return hn::IfThenElseZero(hn::Lt(a, b), one);
    case Op::kLessOrEqual: return hn::IfThenElseZero(hn::Le(a, b), one);
    case Op::kEqual: return hn::IfThenElseZero(hn::Eq(a, b), one);
    case Op::kNotEqual: return hn::IfThenZeroElse(hn::Eq(a, b), one);
    case Op::kAnd: return hn::And(a, b);
    case Op::kOr: return hn::Or(a, b);
    default: return hn::IfThenElse(hn::Eq(a, zero), c, b);
  }
}

template <Op kOp, class A, class B>
HWY_INLINE void execute_loop(A a, B b, Stream c, double* out) {
  const std::size_t lanes = hn::Lanes(Doubles());
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kTileSlots; i += lanes) {
    hn::Store(execute_vector<kOp>(a.load(i), b.load(i), c.load(i)), Doubles(), out + i);
  }
}

template <Op kOp>
void execute_all(Stream a, Stream b, Stream c, double* out) {
  if (a.mask == 0) {
    execute_loop<kOp>(Same{a.at(0)}, b, c, out);
  } else if (b.mask == 0) {
    execute_loop<kOp>(Each{a.values}, Same{b.at(0)}, c, out);
  } else {
    execute_loop<kOp>(Each{a.values}, Each{b.values}, c, out);
  }
}

/// For what has no vector form on most instruction sets.
HWY_INLINE void execute_each(Op op, Stream a, Stream b, Stream c, const double* tables, double* out) {
  for (std::size_t i = 0; i < kTileSlots; ++i) out[i] = execute(op, a.at(i), b.at(i), c.at(i), tables);
}

/// A row that fits in one vector, as that of a few hundred sites does, needs only a permutation.
void look_up_bits(const double* row, const double* places, double* out) {
  static_assert(kMaxLanes <= kWordsBehindBits);
  const hn::RebindToSigned<Doubles> integers;
  const hn::RebindToUnsigned<Doubles> words;
  const std::size_t lanes = hn::Lanes(integers);
  const auto start = hn::BitCast(words, hn::LoadU(Doubles(), row));
  const auto last_lane = hn::Set(integers, static_cast<std::int64_t>(lanes) - 1);
  for (std::size_t i = 0; i < kTileSlots; i += lanes) {
    const auto place = hn::ConvertTo(integers, hn::LoadU(Doubles(), places + i));
    const auto index = hn::ShiftRight<6>(place);
    const auto word = hn::AllFalse(integers, hn::Gt(index, last_lane))
                          ? hn::TableLookupLanes(start, hn::IndicesFromVec(words, index))
                          : hn::BitCast(words, hn::GatherIndex(Doubles(), row, index));
    const auto bit = hn::Shl(hn::Set(words, 1), hn::And(hn::BitCast(words, place), hn::Set(words, kWordBits - 1)));
    hn::Store(hn::IfThenElseZero(hn::RebindMask(Doubles(), hn::TestBit(word, bit)), hn::Set(Doubles(), 1.0)), Doubles(),
              out + i);
  }
}

void execute_tile(Op op, Stream a, Stream b, Stream c, const double* tables, double* out) {
  switch (op) {
    case Op::kAdd: execute_all<Op::kAdd>(a, b, c, out); break;
    case Op::kSubtract: execute_all<Op::kSubtract>(a, b, c, out); break;
    case Op::kMultiply: execute_all<Op::kMultiply>(a, b, c, out); break;
    case Op::kDivide: execute_all<Op::kDivide>(a, b, c, out); break;
    case Op::kQuotient: execute_all<Op::kQuotient>(a, b, c, out); break;
    case Op::kLess: execute_all<Op::kLess>(a, b, c, out); break;
    case Op::kLessOrEqual: execute_all<Op::kLessOrEqual>(a, b, c, out); break;
    case Op::kEqual: execute_all<Op::kEqual>(a, b, c, out); break;
    case Op::kNotEqual: execute_all<Op::kNotEqual>(a, b, c, out); break;
    case Op::kAnd: execute_all<Op::kAnd>(a, b, c, out); break;
    case Op::kOr: execute_all<Op::kOr>(a, b, c, out); break;
    case Op::kSelect: execute_all<Op::kSelect>(a, b, c, out); break;
    case Op::kLookUpBit:
      a.mask == 0 && b.mask != 0 && c.mask == 0
          ? look_up_bits(tables + static_cast<std::size_t>(a.at(0) + c.at(0)), b.values, out)
          : execute_each(op, a, b, c, tables, out);
      break;
    // Naming these lets the compiler drop the switch from their loops.
    case Op::kLookUp: execute_each(Op::kLookUp, a, b, c, tables, out); break;
    case Op::kToWide: execute_each(Op::kToWide, a, b, c, tables, out); break;
    case Op::kFromWide: execute_each(Op::kFromWide, a, b, c, tables, out); break;
    case Op::kWideMultiply: execute_each(Op::kWideMultiply, a, b, c, tables, out); break;
    case Op::kToFloat:
      a.mask != 0 ? execute_each(Op::kToFloat, {a.values, SIZE_MAX}, b, c, tables, out)
                  : execute_each(op, a, b, c, tables, out);
      break;
    default: execute_each(op, a, b, c, tables, out);
  }
}

/// Runs the first `count` instructions of a call. The program's last one gives the result, in `spare`.
HWY_INLINE void run_steps(const Sources& sources, std::uint32_t count, Tile& spare) {
  const Range steps = sources.problem.programs[sources.call.program].instructions;
  std::array<std::array<double, kMaxLanes>, 3> lanes;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Instruction& step = sources.problem.instructions[steps.first + i];
    Tile& out = i + 1 == steps.count ? spare : sources.registers[step.target];
    execute_tile(step.op, sources.open(step.a, lanes[0]), sources.open(step.b, lanes[1]),
                 sources.open(step.c, lanes[2]), sources.problem.tables, out.values.data());
  }
}

const double* run_tile(const ProblemView& problem, Call call, std::size_t first_slot, std::span<Tile> registers,
                       Tile& spare) {
  const Sources sources{problem, call, first_slot, registers};
  const Program& program = problem.programs[call.program];
  run_steps(sources, program.instructions.count, spare);
  if (program.instructions.count > 0) return spare.values.data();
  if (program.result.source == Operand::Source::kColumn) return sources.column(program.result);
  spare.values.fill(sources.scalar(program.result));
  return spare.values.data();
}

/// Keeps the bits at which `a kOp b` is `kWanted`.
template <Op kOp, bool kWanted, class A, class B>
HWY_INLINE void keep_where(A a, B b, TileBits& bits) {
  for (std::size_t word = 0; word < kTileWords; ++word) {
    Word holds = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(Doubles())) {
      const Vector x = a.load(word * kWordBits + i);
      const Vector y = b.load(word * kWordBits + i);
      std::array<std::uint8_t, 8> mask{};
      hn::StoreMaskBits(Doubles(),
                        kOp == Op::kLess    ? hn::Lt(x, y)
                        : kOp == Op::kEqual ? hn::Eq(x, y)
                                            : hn::Le(x, y),
                        mask.data());
      holds |= Word{mask[0]} << i;
    }
    bits[word] &= kWanted ? holds : ~holds;
  }
}

template <Op kOp, bool kWanted = true>
HWY_INLINE void keep_true(Stream a, Stream b, TileBits& bits) {
  if (a.mask != 0 && b.mask != 0) {
    keep_where<kOp, kWanted>(Each{a.values}, Each{b.values}, bits);
  } else if (a.mask != 0) {
    keep_where<kOp, kWanted>(Each{a.values}, Same{b.at(0)}, bits);
  } else if (b.mask != 0) {
    keep_where<kOp, kWanted>(Same{a.at(0)}, Each{b.values}, bits);
  } else {
    keep_where<kOp, kWanted>(a, b, bits);
  }
}

/// Most tests end in a comparison, which then gives its bits without a store.
void keep_passing(const ProblemView& problem, Call call, std::size_t first_slot, std::span<Tile> registers, Tile& spare,
                  TileBits& bits) {
  const Range steps = problem.programs[call.program].instructions;
  const Instruction* last = steps.count > 0 ? &problem.instructions[steps.first + steps.count - 1] : nullptr;

  if (last == nullptr || last->op < Op::kLess || last->op > Op::kNotEqual) {
    keep_where<Op::kEqual, false>(Each{HWY_NAMESPACE::run_tile(problem, call, first_slot, registers, spare)}, Same{0},
                                  bits);
    return;
  }
  const Sources sources{problem, call, first_slot, registers};
  run_steps(sources, steps.count - 1, spare);
  std::array<std::array<double, kMaxLanes>, 2> lanes;
  const Stream a = sources.open(last->a, lanes[0]);
  const Stream b = sources.open(last->b, lanes[1]);
  switch (last->op) {
    case Op::kLess: keep_true<Op::kLess>(a, b, bits); break;
    case Op::kLessOrEqual: keep_true<Op::kLessOrEqual>(a, b, bits); break;
    case Op::kEqual: keep_true<Op::kEqual>(a, b, bits); break;
    default: keep_true<Op::kEqual, false>(a, b, bits);
  }
}

void keep_at_least(const double* values, double bound, TileBits& bits) {
  keep_where<Op::kLess, false>(Each{values}, Same{bound}, bits);
}

void execute_columns(Op op, std::array<const double*, 3> operands, const double* tables, std::span<double> out) {
  const auto [a, b, c] = operands;
  std::size_t i = 0;
  for (Tile tile; i + kTileSlots <= out.size(); i += kTileSlots) {
    execute_tile(op, {a + i, SIZE_MAX}, {b + i, SIZE_MAX}, {c + i, SIZE_MAX}, tables, tile.values.data());
    std::copy_n(tile.values.data(), kTileSlots, &out[i]);
  }
  for (; i < out.size(); ++i) out[i] = execute(op, a[i], b[i], c[i], tables);
}

void decay_all(std::span<double> priorities, std::span<const double> usage, double retention) {
  const Doubles d;
  const Vector best = hn::Set(d, kBestRealPriority);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= priorities.size(); i += hn::Lanes(d)) {
    const Vector next = hn::Add(hn::Mul(hn::Set(d, retention), hn::LoadU(d, &priorities[i])),
                                hn::Mul(hn::Set(d, 1 - retention), hn::LoadU(d, &usage[i])));
    hn::StoreU(hn::IfThenElse(hn::Gt(next, best), next, best), d, &priorities[i]);
  }
  for (; i < priorities.size(); ++i) priorities[i] = decayed(priorities[i], usage[i], retention);
}

}  // namespace updraft::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace updraft::kernels::cpu {

HWY_EXPORT(run_tile);
HWY_EXPORT(keep_passing);
HWY_EXPORT(keep_at_least);
HWY_EXPORT(execute_columns);
HWY_EXPORT(decay_all);

const double* run_tile(const ProblemView& problem, Call call, std::size_t first_slot, std::span<Tile> registers,
                       Tile& spare) {
  return HWY_DYNAMIC_DISPATCH(run_tile)(problem, call, first_slot, registers, spare);
}

void keep_passing(const ProblemView& problem, Call call, std::size_t first_slot, std::span<Tile> registers, Tile& spare,
                  TileBits& bits) {
  HWY_DYNAMIC_DISPATCH(keep_passing)(problem, call, first_slot, registers, spare, bits);
}

void keep_at_least(const double* values, double bound, TileBits& bits) {
  HWY_DYNAMIC_DISPATCH(keep_at_least)(values, bound, bits);
}

void execute_columns(Op op, std::array<const double*, 3> operands, const double* tables, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(execute_columns)(op, operands, tables, out);
}

void decay_all(std::span<double> priorities, std::span<const double> usage, double retention) {
  HWY_DYNAMIC_DISPATCH(decay_all)(priorities, usage, retention);
}

}  // namespace updraft::kernels::cpu
#endif
