#include <cmath>

#include "host/classad/functions/families.hpp"

namespace updraft::classad {
namespace {

Value rounded(const Value& value, double (*round)(double)) {
  if (value.is(Type::kInteger)) return value;
  const Value real = to_real(value);
  return real.is(Type::kReal) ? Value::integer(truncate(round(real.as_real()))) : Value::error();
}

Value round_down(const Call& call) {
  return rounded(call[0], [](double x) { return std::floor(x); });
}

Value round_up(const Call& call) {
  return rounded(call[0], [](double x) { return std::ceil(x); });
}

Value round_to_even(const Call& call) {
  return rounded(call[0], [](double x) { return std::rint(x); });
}

Value power(const Call& call) {
  const Value base = to_real(call[0]);
  const Value exponent = to_real(call[1]);
  if (!base.is(Type::kReal) || !exponent.is(Type::kReal)) return Value::error();
  const double result = std::pow(base.as_real(), exponent.as_real());
  const bool integral = call.all(Type::kInteger) && call[1].as_integer() >= 0;
  return integral ? Value::integer(truncate(result + 0.5)) : Value::real(result);
}

Value next_multiple(const Value& value, const Value& step) {
  const Value real_step = to_real(step);
  if (!real_step.is(Type::kReal)) return Value::error();
  if (std::fabs(real_step.as_real()) <= 1e-8) return value;
  if (value.is(Type::kInteger) && step.is(Type::kInteger)) {
    const Value past = apply(Operator::kSubtract, apply(Operator::kAdd, value, step), Value::integer(1));
    return apply(Operator::kMultiply, apply(Operator::kDivide, past, step), step);
  }
  return Value::real(std::ceil(to_real(value).as_real() / real_step.as_real()) * real_step.as_real());
}

/// With a list: its first element that is large enough, or else a multiple of its last.
Value quantize(const Call& call) {
  const Value real = to_real(call[0]);
  if (!real.is(Type::kReal)) return Value::error();
  if (!call[1].is(Type::kList)) return next_multiple(call[0], call[1]);
  Value step = Value::real(0);
  for (const Expr* element : call[1].as_list().children) {
    step = call.element(call[1], *element);
    if (step.is_aborted()) return step;
    const Value real_step = to_real(step);
    if (!real_step.is(Type::kReal)) return Value::error();
    if (real_step.as_real() >= real.as_real()) return step;
  }
  return next_multiple(call[0], step);
}

/// A number in [0, 1) drawn from the time, the call and the ads' names, so that a cycle can be replayed.
double draw(const Call& call) {
  const auto name_of = [](const Scope* scope) {
    const Expr* name = scope != nullptr ? scope->find("Name") : nullptr;
    return name != nullptr ? hash_tree(*name) : 0;
  };
  const Scope* scope = call.context.current;
  std::size_t hash = mix_hash(static_cast<std::size_t>(call.evaluator.globals().now), hash_tree(call.expr));
  for (const std::size_t part : {name_of(scope), name_of(scope->target()), std::size_t{call.expr.salt}}) {
    hash = mix_hash(hash, part);
  }
  return static_cast<double>(mix_hash(hash, 1) >> 11U) * 0x1p-53;
}

Value random_number(const Call& call) {
  const Value bound =
      call.expr.children.empty() ? Value::real(1) : call.evaluator.evaluate(call.expr.child(0), call.context);
  if (!bound.is(Type::kInteger) && !bound.is(Type::kReal)) return bound.is_aborted() ? bound : Value::error();
  if (bound.as_real() <= 0) return Value::aborted();
  const double drawn = bound.as_real() * draw(call);
  return bound.is(Type::kInteger) ? Value::integer(truncate(drawn)) : Value::real(drawn);
}

constexpr auto kNumberFunctions = std::to_array<Function>({
    {"floor", 1, 1, round_down},
    {"ceil", 1, 1, round_up},
    {"ceiling", 1, 1, round_up},
    {"round", 1, 1, round_to_even},
    {"pow", 2, 2, power},
    {"quantize", 2, 2, quantize},
    {"random", 0, 1, random_number, Function::Takes::kExpressions},
});

}  // namespace

std::span<const Function> number_functions() { return kNumberFunctions; }

}  // namespace updraft::classad
