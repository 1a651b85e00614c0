// What the operators make of values. Nothing here needs a scope.
#pragma once

#include "host/classad/expr.hpp"

namespace updraft::classad {

/// The binary operators that pass `error` and `undefined` on.
enum class StrictFamily : std::uint8_t { kArithmetic, kBitwise, kComparison };
[[nodiscard]] StrictFamily family_of(Operator op);

/// `!`, `~`, `+`, `-` or parentheses.
[[nodiscard]] Value apply(Operator op, const Value& operand);

/// Any operator of two operands but the subscript, with both evaluated.
[[nodiscard]] Value apply(Operator op, const Value& left, const Value& right);

/// Any operator but the subscript. `operand(i)` evaluates one of `count` operands, and is called only for those
/// that HTCondor would evaluate: a circular reference in any other does no harm.
template <class Operand>
[[nodiscard]] Value apply_lazily(Operator op, std::size_t count, const Operand& operand) {
  const Value first = operand(0);
  if (first.is_aborted()) return first;
  if (count == 1) return apply(op, first);
  const std::optional<bool> truth = first.truth();
  if (op == Operator::kConditional) {
    if (truth) return operand(*truth ? 1 : 2);
    if (operand(1).is_aborted() || operand(2).is_aborted()) return Value::aborted();
    return first.is_undefined() ? first : Value::error();
  }
  if (op == Operator::kAnd && truth == false) return Value::boolean(false);
  if (op == Operator::kOr && truth == true) return Value::boolean(true);
  if (op == Operator::kElvis && !first.is_undefined()) return first;
  return apply(op, first, operand(1));
}

/// `ifThenElse`, which unlike `? :` evaluates neither branch when the condition has no truth.
template <class Operand>
[[nodiscard]] Value if_then_else(const Operand& operand) {
  const Value condition = operand(0);
  if (const std::optional<bool> truth = condition.truth()) return operand(*truth ? 1 : 2);
  return condition.is_undefined() || condition.is_aborted() ? condition : Value::error();
}

}  // namespace updraft::classad
