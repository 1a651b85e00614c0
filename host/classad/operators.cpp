#include "host/classad/operators.hpp"

#include <compare>
#include <limits>

namespace updraft::classad {
namespace {

using enum Operator;

// Integers wrap, which only unsigned arithmetic is allowed to do.
std::uint64_t bits(const Value& value) { return static_cast<std::uint64_t>(value.as_integer()); }
Value wrapped(std::uint64_t bits) { return Value::integer(static_cast<std::int64_t>(bits)); }

Value logical(Operator op, const Value& left, const Value& right) {
  const bool deciding = op == kOr;
  if (left.truth() == deciding) return Value::boolean(deciding);
  if (!left.truth() && !left.is_undefined()) return Value::error();
  if (right.truth() == deciding) return Value::boolean(deciding);
  if (!right.truth() && !right.is_undefined()) return Value::error();
  return left.is_undefined() || right.is_undefined() ? Value::undefined() : Value::boolean(!deciding);
}

Value identical(const Value& left, const Value& right) {
  if (left.type() != right.type()) return Value::boolean(false);
  if (left.is(Type::kList) && left.list_kind() != right.list_kind()) return Value::boolean(false);
  if (left.is_compound()) return Value::error();
  if (left.is(Type::kReal) || left.is(Type::kRelTime)) return Value::boolean(left.as_real() == right.as_real());
  return Value::boolean(left == right);
}

std::optional<std::partial_ordering> order(const Value& left, const Value& right) {
  if (left.is_integral() && right.is_integral()) return left.as_integer() <=> right.as_integer();
  if (left.is_number() && right.is_number()) return left.as_real() <=> right.as_real();
  if (left.type() != right.type()) return std::nullopt;
  if (left.is_string()) return base::compare_ignoring_case(left.as_string(), right.as_string()) <=> 0;
  if (left.is_time()) return left.as_real() <=> right.as_real();
  return std::nullopt;
}

Value compare(Operator op, const Value& left, const Value& right) {
  const auto ordering = order(left, right);
  if (!ordering) return Value::error();
  switch (op) {
    case kEqual: return Value::boolean(std::is_eq(*ordering));
    case kNotEqual: return Value::boolean(!std::is_eq(*ordering));
    case kLess: return Value::boolean(std::is_lt(*ordering));
    case kLessOrEqual: return Value::boolean(std::is_lteq(*ordering));
    case kGreater: return Value::boolean(std::is_gt(*ordering));
    default: return Value::boolean(std::is_gteq(*ordering));
  }
}

Value bitwise(Operator op, const Value& left, const Value& right) {
  if (!left.is(Type::kInteger) || !right.is(Type::kInteger)) return Value::error();
  const std::uint64_t count = bits(right) % 64;
  switch (op) {
    case kBitOr: return wrapped(bits(left) | bits(right));
    case kBitXor: return wrapped(bits(left) ^ bits(right));
    case kBitAnd: return wrapped(bits(left) & bits(right));
    case kShiftLeft: return wrapped(bits(left) << count);
    case kShiftRight: return Value::integer(left.as_integer() >> count);
    default:  // HTCondor shifts a negative number by 1 and then by count - 1, so a count of 0 shifts by 64.
      return wrapped(left.as_integer() < 0 && count == 0 ? 0 : bits(left) >> count);
  }
}

Value integer_arithmetic(Operator op, const Value& left, const Value& right) {
  if (op == kAdd) return wrapped(bits(left) + bits(right));
  if (op == kSubtract) return wrapped(bits(left) - bits(right));
  if (op == kMultiply) return wrapped(bits(left) * bits(right));
  const std::int64_t dividend = left.as_integer();
  const std::int64_t divisor = right.as_integer();
  if (divisor == 0) return Value::error();
  if (dividend == INT64_MIN && divisor == -1) return Value::integer(op == kDivide ? INT64_MAX : 0);
  return Value::integer(op == kDivide ? dividend / divisor : dividend % divisor);
}

double calculate(Operator op, double left, double right) {
  if (op == kAdd) return left + right;
  if (op == kSubtract) return left - right;
  return op == kMultiply ? left * right : left / right;
}

Value time_arithmetic(Operator op, const Value& left, const Value& right) {
  const auto scales = [](const Value& value) { return value.is(Type::kInteger) || value.is(Type::kReal); };
  const Value span = Value::rel_time(calculate(op, left.as_real(), right.as_real()));
  if (op == kMultiply || op == kDivide) {
    if (left.is(Type::kRelTime) && scales(right)) return span;

    return op == kMultiply && scales(left) && right.is(Type::kRelTime) ? span : Value::error();
  }
  if (op == kRemainder || !left.is_time() || !right.is_time()) return Value::error();
  if (left.type() == right.type()) return left.is(Type::kRelTime) || op == kSubtract ? span : Value::error();
  if (left.is(Type::kRelTime)) return op == kAdd ? time_arithmetic(op, right, left) : Value::error();
  const Value moved = integer_arithmetic(op, left, Value::integer(truncate(right.as_real())));
  return Value::abs_time(moved.as_integer(), left.zone_offset());
}

Value arithmetic(Operator op, const Value& left, const Value& right) {
  if (left.is_integral() && right.is_integral()) return integer_arithmetic(op, left, right);
  if (left.is_time() || right.is_time()) return time_arithmetic(op, left, right);
  if (!left.is_number() || !right.is_number() || op == kRemainder) return Value::error();
  const double result = calculate(op, left.as_real(), right.as_real());
  return result == std::numeric_limits<double>::infinity() ? Value::error() : Value::real(result);
}

}  // namespace

Value apply(Operator op, const Value& operand) {
  if (op == kParentheses || operand.is_undefined() || operand.is_aborted()) return operand;
  if (op == kNot) return operand.truth() ? Value::boolean(!operand.is_true()) : Value::error();
  if (op == kBitNot) return operand.is(Type::kInteger) ? wrapped(~bits(operand)) : Value::error();
  const bool negate = op == kNegate;
  switch (operand.type()) {
    case Type::kInteger: return negate ? wrapped(0 - bits(operand)) : operand;
    case Type::kReal: return negate ? Value::real(-operand.as_real()) : operand;
    case Type::kRelTime: return negate ? Value::rel_time(-operand.as_real()) : operand;
    default: return Value::error();
  }
}

Value apply(Operator op, const Value& left, const Value& right) {
  if (left.is_aborted() || right.is_aborted()) return Value::aborted();
  if (op == kAnd || op == kOr) return logical(op, left, right);
  if (op == kElvis) return left.is_undefined() ? right : left;
  if (op == kIs) return identical(left, right);
  if (op == kIsNot) return apply(kNot, identical(left, right));
  if (left.is_error() || right.is_error()) return Value::error();
  if (left.is_undefined() || right.is_undefined()) return Value::undefined();
  switch (family_of(op)) {
    case StrictFamily::kArithmetic: return arithmetic(op, left, right);
    case StrictFamily::kBitwise: return bitwise(op, left, right);
    default: return compare(op, left, right);
  }
}

StrictFamily family_of(Operator op) {
  if (op >= kAdd && op <= kRemainder) return StrictFamily::kArithmetic;
  const bool on_bits = (op >= kBitOr && op <= kBitAnd) || (op >= kShiftLeft && op <= kShiftRightUnsigned);
  return on_bits ? StrictFamily::kBitwise : StrictFamily::kComparison;
}

}  // namespace updraft::classad
