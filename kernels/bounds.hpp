// The range of an instruction's result, from those of its operands.
#pragma once

#include <algorithm>

#include "kernels/instruction.hpp"

namespace updraft::kernels {

struct Bounds {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  /// If not, the value may be anything, NaN included.
  [[nodiscard]] bool known() const { return std::isfinite(low) && std::isfinite(high); }
  [[nodiscard]] double most() const { return known() ? high : HUGE_VAL; }
  [[nodiscard]] double magnitude() const { return known() ? std::max(-low, high) : HUGE_VAL; }
  [[nodiscard]] bool may_be_zero() const { return low <= 0 && high >= 0; }
};

[[nodiscard]] constexpr bool gives_truth(Op op) {
  return op == Op::kLess || op == Op::kLessOrEqual || op == Op::kEqual || op == Op::kNotEqual || op == Op::kAnd ||
         op == Op::kOr || op == Op::kLookUpBit || op == Op::kWideLess || op == Op::kWideEqual;
}

/// Rounding never reverses an order, so the extremes of these operations lie at the corners.
template <Op kOp>
[[nodiscard]] Bounds corners(Bounds a, Bounds b) {
  const auto at = [](double x, double y) { return execute(kOp, x, y, 0, nullptr); };
  const double first = at(a.low, b.low);
  const double second = at(a.low, b.high);
  const double third = at(a.high, b.low);
  const double fourth = at(a.high, b.high);
  return {std::min({first, second, third, fourth}), std::max({first, second, third, fourth})};
}

[[nodiscard]] inline Bounds bounds_of(Op op, Bounds a, Bounds b, Bounds c) {
  if (gives_truth(op)) return {0, 1};
  if (op == Op::kFromWide) return {-0x1p63, 0x1p63};
  if (!(op == Op::kSelect ? c : a).known() || !b.known()) return {};
  switch (op) {
    case Op::kSelect: return {std::min(b.low, c.low), std::max(b.high, c.high)};
    case Op::kAdd: return {a.low + b.low, a.high + b.high};
    case Op::kSubtract: return {a.low - b.high, a.high - b.low};
    case Op::kMultiply: return corners<Op::kMultiply>(a, b);
    case Op::kToFloat: return corners<Op::kToFloat>(a, b);
    case Op::kDivide: return b.may_be_zero() ? Bounds() : corners<Op::kDivide>(a, b);
    case Op::kQuotient: return b.may_be_zero() ? Bounds() : corners<Op::kQuotient>(a, b);
    default: return {};
  }
}

}  // namespace updraft::kernels
