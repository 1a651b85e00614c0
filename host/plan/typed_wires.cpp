#include "host/plan/typed_wires.hpp"

#include <algorithm>

namespace updraft::plan {
namespace {

using classad::Operator;
using classad::Value;
using kernels::Op;
using enum classad::Type;

constexpr Wire kFalse = Circuit::kFalse;
constexpr Wire kTrue = Circuit::kTrue;
constexpr std::array kForms = {&Typed::truthy, &Typed::falsy,  &Typed::number, &Typed::real,
                               &Typed::wide,   &Typed::folded, &Typed::exact};

double wide_bits(std::int64_t integer) { return std::bit_cast<double>(integer); }

/// The instructions for an arithmetic or bitwise operator.
struct Instructions {
  Op wide;
  Op real = Op::kAdd;
};

Instructions instructions_for(Operator op) {
  switch (op) {
    case Operator::kAdd: return {Op::kWideAdd, Op::kAdd};
    case Operator::kSubtract: return {Op::kWideSubtract, Op::kSubtract};
    case Operator::kMultiply: return {Op::kWideMultiply, Op::kMultiply};
    case Operator::kDivide: return {Op::kWideDivide, Op::kDivide};
    case Operator::kRemainder: return {Op::kWideRemainder};
    case Operator::kBitAnd: return {Op::kWideAnd};
    case Operator::kBitOr: return {Op::kWideOr};
    case Operator::kBitXor: return {Op::kWideXor};
    case Operator::kShiftLeft: return {Op::kWideShiftLeft};
    case Operator::kShiftRight: return {Op::kWideShiftRight};
    default: return {Op::kWideShiftRightUnsigned};
  }
}

}  // namespace

std::optional<Typed> TypedWires::one_of(std::span<const Value> values, const Carrier& carry) {
  std::array<bool, Typed::kTypes> present{};
  for (const Value& value : values) {
    if (value.is_time()) return std::nullopt;
    present[static_cast<std::size_t>(value.type())] = true;
  }
  const auto wire = [&](const auto& form, Circuit::Width width = Circuit::Width::kDouble) {
    std::vector<double> forms(values.size());
    std::ranges::transform(values, forms.begin(), form);
    return carry(std::move(forms), width);
  };
  Typed result;
  for (std::size_t type = 0; type < Typed::kTypes; ++type) {
    if (present[type])
      result.types[type] = wire([&](const Value& v) { return static_cast<std::size_t>(v.type()) == type; });
  }
  if (const auto some_number = std::ranges::find_if(values, &Value::is_number); some_number != values.end()) {
    // Filling the gaps with a number that occurs keeps the bounds tight.
    result.number = result.real = wire([&](const Value& v) { return v.number_or(some_number->as_real()); });
    result.truthy = wire([](const Value& v) { return v.truth() == true; });
    result.falsy = wire([](const Value& v) { return v.truth() == false; });
    result.wide = is_narrow(result.number)
                      ? circuit_.apply(Op::kToWide, result.number)
                      : wire([](const Value& v) { return wide_bits(v.as_integer()); }, Circuit::Width::kWide);
  }
  if (result.is(kString) != kFalse) {
    result.exact = wire([&](const Value& v) { return id_of(std::string(v.string_or(""))); });
    result.folded = wire([&](const Value& v) { return id_of(text::lower(v.string_or(""))); });
  }
  return result;
}

double TypedWires::id_of(std::string string) {
  return static_cast<double>(string_ids_.try_emplace(std::move(string), string_ids_.size()).first->second);
}

/// Below 2^52, sums, products and truncated quotients of doubles are those of the integers.
bool TypedWires::is_narrow(Wire number) const { return circuit_[number].bounds.magnitude() < 0x1p52; }

Wire TypedWires::is_integral(const Typed& value) { return circuit_.either(value.is(kBoolean), value.is(kInteger)); }

Wire TypedWires::is_number(const Typed& value) {
  // Asking about the other types folds to true where the value is always some number.
  Wire other = kFalse;
  for (const classad::Type type : {kUndefined, kError, kAborted, kString, kList, kAd}) {
    other = circuit_.either(other, value.is(type));
  }
  return other == kFalse ? kTrue : circuit_.either(is_integral(value), value.is(kReal));
}

Typed TypedWires::boolean(Wire truth) { return boolean_where(kTrue, truth); }

Typed TypedWires::boolean_where(Wire is_boolean, Wire truth) {
  Typed result{.truthy = circuit_.both(is_boolean, truth),
               .falsy = circuit_.both(is_boolean, circuit_.negation(truth)),
               .number = truth,
               .real = truth,
               .wide = circuit_.apply(Op::kToWide, truth)};
  result.is(kBoolean) = is_boolean;
  return result;
}

Typed TypedWires::from_wide(Wire wide) {
  const Wire number = circuit_.apply(Op::kFromWide, wide);
  return {.number = number, .real = number, .wide = wide};
}

Typed TypedWires::numeric(Typed forms, Wire is_integer, Wire is_real) {
  forms.is(kInteger) = is_integer;
  forms.is(kReal) = is_real;
  const Wire valid = circuit_.either(is_integer, is_real);
  forms.truthy = circuit_.both(valid, circuit_.apply(Op::kNotEqual, forms.number, kFalse));
  forms.falsy = circuit_.both(valid, circuit_.apply(Op::kEqual, forms.number, kFalse));
  return forms;
}

/// Completes a result that is a number where it is valid: it is an error wherever nothing else applies.
Typed TypedWires::or_else(Typed result, Wire aborted, Wire undefined) {
  const Wire valid = circuit_.either(is_integral(result), result.is(kReal));
  result.is(kAborted) = aborted;
  result.is(kUndefined) = undefined;
  result.is(kError) = circuit_.negation(circuit_.either(valid, circuit_.either(aborted, undefined)));
  return result;
}

/// An abort beats an error, an error beats undefined, and undefined beats a mismatch of types.
Typed TypedWires::strict(Typed result, const Typed& left, const Typed& right) {
  const auto any = [&](classad::Type type) { return circuit_.either(left.is(type), right.is(type)); };
  const Wire spoilt = circuit_.either(any(kAborted), any(kError));
  return or_else(result, any(kAborted), circuit_.both(any(kUndefined), circuit_.negation(spoilt)));
}

Typed TypedWires::select(Wire condition, const Typed& if_true, const Typed& if_false) {
  Typed result;
  for (std::size_t type = 0; type < Typed::kTypes; ++type) {
    result.types[type] = circuit_.select(condition, if_true.types[type], if_false.types[type]);
  }
  for (const auto form : kForms) result.*form = circuit_.select(condition, if_true.*form, if_false.*form);
  return result;
}

Typed TypedWires::has_type(const Typed& value, classad::Type type) {
  const Wire has = static_cast<std::size_t>(type) < Typed::kTypes ? value.is(type) : kFalse;
  Typed result = boolean_where(circuit_.negation(value.is(kAborted)), has);
  result.is(kAborted) = value.is(kAborted);
  return result;
}

Typed TypedWires::if_then_else(const Typed& condition, const Typed& if_true, const Typed& if_false) {
  Typed neither;
  neither.is(kAborted) = condition.is(kAborted);
  neither.is(kUndefined) = condition.is(kUndefined);
  neither.is(kError) = circuit_.negation(circuit_.either(condition.is(kAborted), condition.is(kUndefined)));
  return select(is_number(condition), select(condition.truthy, if_true, if_false), neither);
}

Typed TypedWires::conditional(const Typed& condition, const Typed& if_true, const Typed& if_false) {
  Typed aborted;
  aborted.is(kAborted) = kTrue;
  const Wire branch_aborts = circuit_.either(if_true.is(kAborted), if_false.is(kAborted));
  return select(circuit_.both(circuit_.negation(is_number(condition)), branch_aborts), aborted,
                if_then_else(condition, if_true, if_false));
}

Typed TypedWires::logical(Operator op, const Typed& left, const Typed& right) {
  const auto deciding = op == Operator::kAnd ? &Typed::falsy : &Typed::truthy;
  const auto yielding = op == Operator::kAnd ? &Typed::truthy : &Typed::falsy;
  const auto sound = [&](const Typed& value) { return circuit_.either(is_number(value), value.is(kUndefined)); };
  const Wire decided = circuit_.either(left.*deciding, circuit_.both(sound(left), right.*deciding));
  const Wire yielded = circuit_.both(left.*yielding, right.*yielding);
  const Wire any_undefined = circuit_.either(left.is(kUndefined), right.is(kUndefined));
  const Wire undefined =
      circuit_.both(circuit_.both(any_undefined, circuit_.negation(decided)), circuit_.both(sound(left), sound(right)));
  const bool always_boolean = is_number(left) == kTrue && is_number(right) == kTrue;
  Typed result = boolean_where(always_boolean ? kTrue : circuit_.either(decided, yielded),
                               op == Operator::kAnd ? yielded : decided);
  result.*deciding = decided;
  result.*yielding = yielded;
  const Wire right_aborts = circuit_.both(circuit_.negation(left.*deciding), right.is(kAborted));
  return or_else(result, circuit_.either(left.is(kAborted), right_aborts), undefined);
}

Typed TypedWires::unary(Operator op, const Typed& operand) {
  Typed result;
  if (op == Operator::kNot) {
    result = boolean_where(is_number(operand), operand.falsy);
    result.truthy = operand.falsy;
    result.falsy = operand.truthy;
  } else if (op == Operator::kBitNot) {
    const Wire inverted = circuit_.apply(Op::kWideXor, operand.wide, circuit_.constant(wide_bits(-1)));
    result = numeric(from_wide(inverted), operand.is(kInteger), kFalse);
  } else {
    const Wire sign = circuit_.constant(op == Operator::kNegate ? -1 : 1);
    result =
        integer_arithmetic(Operator::kMultiply, operand, {.number = sign, .wide = circuit_.apply(Op::kToWide, sign)});
    const Wire real = circuit_.apply(Op::kMultiply, operand.number, sign);
    result.number = circuit_.select(operand.is(kReal), real, result.number);
    result.real = circuit_.select(operand.is(kReal), real, result.real);
    result = numeric(result, operand.is(kInteger), operand.is(kReal));
  }
  return or_else(result, operand.is(kAborted), operand.is(kUndefined));
}

Wire TypedWires::compare_numbers(Operator op, const Typed& left, const Typed& right) {
  if (op == Operator::kGreater) return compare_numbers(Operator::kLess, right, left);
  if (op == Operator::kGreaterOrEqual) return compare_numbers(Operator::kLessOrEqual, right, left);
  const Op real_op = op == Operator::kLess          ? Op::kLess
                     : op == Operator::kLessOrEqual ? Op::kLessOrEqual
                     : op == Operator::kEqual       ? Op::kEqual
                                                    : Op::kNotEqual;
  const Wire as_reals = circuit_.apply(real_op, left.number, right.number);
  if (is_narrow(left.number) || is_narrow(right.number)) return as_reals;  // Rounding the other cannot cross it.
  const Wire equal = circuit_.apply(Op::kWideEqual, left.wide, right.wide);
  const Wire as_integers = op == Operator::kLess ? circuit_.apply(Op::kWideLess, left.wide, right.wide)
                           : op == Operator::kLessOrEqual
                               ? circuit_.negation(circuit_.apply(Op::kWideLess, right.wide, left.wide))
                           : op == Operator::kEqual ? equal
                                                    : circuit_.negation(equal);
  return circuit_.select(circuit_.both(is_integral(left), is_integral(right)), as_integers, as_reals);
}

std::optional<Typed> TypedWires::comparison(Operator op, const Typed& left, const Typed& right) {
  const Wire strings = circuit_.both(left.is(kString), right.is(kString));
  if (strings != kFalse && op != Operator::kEqual && op != Operator::kNotEqual) return std::nullopt;
  const Wire numbers = circuit_.both(is_number(left), is_number(right));
  const Wire of_strings =
      circuit_.apply(op == Operator::kEqual ? Op::kEqual : Op::kNotEqual, left.folded, right.folded);
  const Wire truth =
      numbers == kFalse ? of_strings : circuit_.select(strings, of_strings, compare_numbers(op, left, right));
  return strict(boolean_where(circuit_.either(numbers, strings), truth), left, right);
}

std::optional<Typed> TypedWires::identical(const Typed& left, const Typed& right) {
  const auto both_are = [&](classad::Type type) { return circuit_.both(left.is(type), right.is(type)); };
  if (both_are(kList) != kFalse || both_are(kAd) != kFalse) return std::nullopt;
  const Wire numbers = circuit_.either(circuit_.either(both_are(kBoolean), both_are(kInteger)), both_are(kReal));
  const Wire same_number = circuit_.both(numbers, compare_numbers(Operator::kEqual, left, right));
  const Wire same_string = circuit_.both(both_are(kString), circuit_.apply(Op::kEqual, left.exact, right.exact));
  const Wire same = circuit_.either(circuit_.either(both_are(kUndefined), both_are(kError)),
                                    circuit_.either(same_number, same_string));
  const Wire aborted = circuit_.either(left.is(kAborted), right.is(kAborted));
  return or_else(boolean_where(circuit_.negation(aborted), same), aborted, kFalse);
}

/// Only the forms of the result, which count where both operands are integers.
Typed TypedWires::integer_arithmetic(Operator op, const Typed& left, const Typed& right) {
  Wire number = kFalse;
  if (op == Operator::kDivide || op == Operator::kRemainder) {
    number = circuit_.apply(Op::kQuotient, left.number, right.number);
  } else {
    number = circuit_.apply(instructions_for(op).real, left.number, right.number);
  }
  if (op == Operator::kRemainder) {
    number = circuit_.apply(Op::kSubtract, left.number, circuit_.apply(Op::kMultiply, number, right.number));
    circuit_.assume_within(number, circuit_[left.number].bounds.magnitude());
  }
  if (!is_narrow(left.number) || !is_narrow(right.number) || !is_narrow(number)) {
    return from_wide(circuit_.apply(instructions_for(op).wide, left.wide, right.wide));
  }
  return {
      .number = number, .real = circuit_.apply(Op::kAdd, number, kFalse), .wide = circuit_.apply(Op::kToWide, number)};
}

Typed TypedWires::arithmetic(Operator op, const Typed& left, const Typed& right) {
  const Wire numbers = circuit_.both(is_number(left), is_number(right));
  const Wire any_real = circuit_.either(left.is(kReal), right.is(kReal));
  Wire is_integer = circuit_.both(numbers, circuit_.negation(any_real));
  if (op == Operator::kDivide || op == Operator::kRemainder) {
    is_integer = circuit_.both(is_integer, circuit_.apply(Op::kNotEqual, right.number, kFalse));
  }
  Typed result = integer_arithmetic(op, left, right);
  if (op == Operator::kRemainder) return strict(numeric(result, is_integer, kFalse), left, right);
  const Wire real = circuit_.apply(instructions_for(op).real, left.real, right.real);
  const Wire finite_above = circuit_.apply(Op::kNotEqual, real, circuit_.constant(HUGE_VAL));
  result.number = circuit_.select(any_real, real, result.number);
  result.real = circuit_.select(any_real, real, result.real);
  return strict(numeric(result, is_integer, circuit_.both(circuit_.both(numbers, any_real), finite_above)), left,
                right);
}

Typed TypedWires::bitwise(Operator op, const Typed& left, const Typed& right) {
  const Typed forms = from_wide(circuit_.apply(instructions_for(op).wide, left.wide, right.wide));
  return strict(numeric(forms, circuit_.both(left.is(kInteger), right.is(kInteger)), kFalse), left, right);
}

std::optional<Typed> TypedWires::apply(Operator op, std::span<const Typed> operands) {
  const Typed& left = operands.front();
  const Typed& right = operands.back();
  if (operands.size() == 1) return unary(op, left);
  switch (op) {
    case Operator::kSubscript: return std::nullopt;
    case Operator::kConditional: return conditional(left, operands[1], right);
    case Operator::kElvis: return select(left.is(kUndefined), right, left);
    case Operator::kAnd:
    case Operator::kOr: return logical(op, left, right);
    case Operator::kIs: return identical(left, right);
    case Operator::kIsNot: {
      const std::optional<Typed> same = identical(left, right);
      return same ? std::optional(unary(Operator::kNot, *same)) : std::nullopt;
    }
    default: break;
  }
  switch (classad::family_of(op)) {
    case classad::StrictFamily::kArithmetic: return arithmetic(op, left, right);
    case classad::StrictFamily::kBitwise: return bitwise(op, left, right);
    default: return comparison(op, left, right);
  }
}

}  // namespace updraft::plan
