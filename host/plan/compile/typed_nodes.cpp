#include "host/plan/compile/typed_nodes.hpp"

#include <algorithm>

namespace updraft::plan {
namespace {

using classad::Operator;
using classad::Value;
using kernels::Op;
using enum classad::Type;

constexpr NodeId kFalse = IrGraph::kFalse;
constexpr NodeId kTrue = IrGraph::kTrue;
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

std::optional<Typed> TypedNodes::one_of(std::span<const Value> values, const Carrier& carry) {
  std::array<bool, Typed::kTypes> present{};
  for (const Value& value : values) {
    if (value.is_time()) return std::nullopt;
    present[static_cast<std::size_t>(value.type())] = true;
  }
  const auto node_id = [&](const auto& form, IrGraph::Width width = IrGraph::Width::kDouble) {
    return carry(base::mapped(values, [&](const Value& value) -> double { return form(value); }), width);
  };
  Typed result;
  for (std::size_t type = 0; type < Typed::kTypes; ++type) {
    if (present[type])
      result.types[type] = node_id([&](const Value& v) { return static_cast<std::size_t>(v.type()) == type; });
  }
  if (const auto some_number = std::ranges::find_if(values, &Value::is_number); some_number != values.end()) {
    // Filling the gaps with a number that occurs keeps the bounds tight.
    result.number = result.real = node_id([&](const Value& v) { return v.number_or(some_number->as_real()); });
    result.truthy = node_id([](const Value& v) { return v.truth() == true; });
    result.falsy = node_id([](const Value& v) { return v.truth() == false; });
    result.wide = is_narrow(result.number)
                      ? graph_.apply(Op::kToWide, result.number)
                      : node_id([](const Value& v) { return wide_bits(v.as_integer()); }, IrGraph::Width::kWide);
  }
  if (result.is(kString) != kFalse) {
    result.exact = node_id([&](const Value& v) { return id_of(std::string(v.string_or(""))); });
    result.folded = node_id([&](const Value& v) { return id_of(base::lower(v.string_or(""))); });
  }
  return result;
}

double TypedNodes::id_of(std::string string) {
  return static_cast<double>(string_ids_.try_emplace(std::move(string), string_ids_.size()).first->second);
}

/// Below 2^52, sums, products and truncated quotients of doubles are those of the integers.
bool TypedNodes::is_narrow(NodeId number) const { return graph_[number].bounds.magnitude() < 0x1p52; }

NodeId TypedNodes::is_integral(const Typed& value) { return graph_.either(value.is(kBoolean), value.is(kInteger)); }

NodeId TypedNodes::is_number(const Typed& value) {
  // Asking about the other types folds to true where the value is always some number.
  NodeId other = kFalse;
  for (const classad::Type type : {kUndefined, kError, kAborted, kString, kList, kAd}) {
    other = graph_.either(other, value.is(type));
  }
  return other == kFalse ? kTrue : graph_.either(is_integral(value), value.is(kReal));
}

Typed TypedNodes::boolean(NodeId truth) { return boolean_where(kTrue, truth); }

Typed TypedNodes::boolean_where(NodeId is_boolean, NodeId truth) {
  Typed result{.truthy = graph_.both(is_boolean, truth),
               .falsy = graph_.both(is_boolean, graph_.negation(truth)),
               .number = truth,
               .real = truth,
               .wide = graph_.apply(Op::kToWide, truth)};
  result.is(kBoolean) = is_boolean;
  return result;
}

Typed TypedNodes::number_where(NodeId is_present, NodeId number, classad::Type type) {
  Typed result = numeric({.number = number, .real = number, .wide = graph_.apply(Op::kToWide, number)},
                         type == kInteger ? is_present : kFalse, type == kReal ? is_present : kFalse);
  result.is(kUndefined) = graph_.negation(is_present);
  return result;
}

Typed TypedNodes::from_narrow(NodeId number) {
  return {.number = number, .real = graph_.apply(Op::kAdd, number, kFalse), .wide = graph_.apply(Op::kToWide, number)};
}

Typed TypedNodes::from_wide(NodeId wide) {
  const NodeId number = graph_.apply(Op::kFromWide, wide);
  return {.number = number, .real = number, .wide = wide};
}

Typed TypedNodes::numeric(Typed forms, NodeId is_integer, NodeId is_real) {
  forms.is(kInteger) = is_integer;
  forms.is(kReal) = is_real;
  const NodeId valid = graph_.either(is_integer, is_real);
  forms.truthy = graph_.both(valid, graph_.apply(Op::kNotEqual, forms.number, kFalse));
  forms.falsy = graph_.both(valid, graph_.apply(Op::kEqual, forms.number, kFalse));
  return forms;
}

/// Completes a result that is a number where it is valid: it is an error wherever nothing else applies.
Typed TypedNodes::or_else(Typed result, NodeId aborted, NodeId undefined) {
  const NodeId valid = graph_.either(is_integral(result), result.is(kReal));
  result.is(kAborted) = aborted;
  result.is(kUndefined) = undefined;
  result.is(kError) = graph_.negation(graph_.either(valid, graph_.either(aborted, undefined)));
  return result;
}

/// An abort beats an error, an error beats undefined, and undefined beats a mismatch of types.
Typed TypedNodes::strict(Typed result, const Typed& left, const Typed& right) {
  const auto any = [&](classad::Type type) { return graph_.either(left.is(type), right.is(type)); };
  const NodeId spoilt = graph_.either(any(kAborted), any(kError));
  return or_else(result, any(kAborted), graph_.both(any(kUndefined), graph_.negation(spoilt)));
}

Typed TypedNodes::select(NodeId condition, const Typed& if_true, const Typed& if_false) {
  Typed result;
  for (std::size_t type = 0; type < Typed::kTypes; ++type) {
    result.types[type] = graph_.select(condition, if_true.types[type], if_false.types[type]);
  }
  for (const auto form : kForms) result.*form = graph_.select(condition, if_true.*form, if_false.*form);
  return result;
}

Typed TypedNodes::has_type(const Typed& value, classad::Type type) {
  const NodeId has = static_cast<std::size_t>(type) < Typed::kTypes ? value.is(type) : kFalse;
  Typed result = boolean_where(graph_.negation(value.is(kAborted)), has);
  result.is(kAborted) = value.is(kAborted);
  return result;
}

bool TypedNodes::is_conversion(const classad::Name& function) {
  return function == "int" || function == "real" || function == "floor" || function == "ceiling" || function == "ceil";
}

std::optional<Typed> TypedNodes::convert(const classad::Name& function, const Typed& value) {
  if (value.is(kString) != kFalse) return std::nullopt;
  if (function == "real")
    return or_else(numeric({.number = value.real, .real = value.real}, kFalse, is_number(value)), value.is(kAborted),
                   value.is(kUndefined));
  if (!is_narrow(value.number)) return std::nullopt;
  NodeId whole = graph_.apply(Op::kQuotient, value.number, kTrue);
  if (function == "floor") whole = graph_.apply(Op::kSubtract, whole, graph_.apply(Op::kLess, value.number, whole));
  if (function == "ceiling" || function == "ceil")
    whole = graph_.apply(Op::kAdd, whole, graph_.apply(Op::kLess, whole, value.number));
  return or_else(numeric(from_narrow(whole), is_number(value), kFalse), value.is(kAborted),
                 function == "int" ? value.is(kUndefined) : kFalse);
}

Typed TypedNodes::if_then_else(const Typed& condition, const Typed& if_true, const Typed& if_false) {
  Typed neither;
  neither.is(kAborted) = condition.is(kAborted);
  neither.is(kUndefined) = condition.is(kUndefined);
  neither.is(kError) = graph_.negation(graph_.either(condition.is(kAborted), condition.is(kUndefined)));
  return select(is_number(condition), select(condition.truthy, if_true, if_false), neither);
}

Typed TypedNodes::conditional(const Typed& condition, const Typed& if_true, const Typed& if_false) {
  Typed aborted;
  aborted.is(kAborted) = kTrue;
  const NodeId branch_aborts = graph_.either(if_true.is(kAborted), if_false.is(kAborted));
  return select(graph_.both(graph_.negation(is_number(condition)), branch_aborts), aborted,
                if_then_else(condition, if_true, if_false));
}

Typed TypedNodes::logical(Operator op, const Typed& left, const Typed& right) {
  const auto deciding = op == Operator::kAnd ? &Typed::falsy : &Typed::truthy;
  const auto yielding = op == Operator::kAnd ? &Typed::truthy : &Typed::falsy;
  const auto sound = [&](const Typed& value) { return graph_.either(is_number(value), value.is(kUndefined)); };
  const NodeId decided = graph_.either(left.*deciding, graph_.both(sound(left), right.*deciding));
  const NodeId yielded = graph_.both(left.*yielding, right.*yielding);
  const NodeId any_undefined = graph_.either(left.is(kUndefined), right.is(kUndefined));
  const NodeId undefined =
      graph_.both(graph_.both(any_undefined, graph_.negation(decided)), graph_.both(sound(left), sound(right)));
  const bool always_boolean = is_number(left) == kTrue && is_number(right) == kTrue;
  Typed result =
      boolean_where(always_boolean ? kTrue : graph_.either(decided, yielded), op == Operator::kAnd ? yielded : decided);
  result.*deciding = decided;
  result.*yielding = yielded;
  const NodeId right_aborts = graph_.both(graph_.negation(left.*deciding), right.is(kAborted));
  return or_else(result, graph_.either(left.is(kAborted), right_aborts), undefined);
}

Typed TypedNodes::unary(Operator op, const Typed& operand) {
  Typed result;
  if (op == Operator::kNot) {
    result = boolean_where(is_number(operand), operand.falsy);
    result.truthy = operand.falsy;
    result.falsy = operand.truthy;
  } else if (op == Operator::kBitNot) {
    const NodeId inverted = graph_.apply(Op::kWideXor, operand.wide, graph_.constant(wide_bits(-1)));
    result = numeric(from_wide(inverted), operand.is(kInteger), kFalse);
  } else {
    const NodeId sign = graph_.constant(op == Operator::kNegate ? -1 : 1);
    result =
        integer_arithmetic(Operator::kMultiply, operand, {.number = sign, .wide = graph_.apply(Op::kToWide, sign)});
    const NodeId real = graph_.apply(Op::kMultiply, operand.number, sign);
    result.number = graph_.select(operand.is(kReal), real, result.number);
    result.real = graph_.select(operand.is(kReal), real, result.real);
    result = numeric(result, operand.is(kInteger), operand.is(kReal));
  }
  return or_else(result, operand.is(kAborted), operand.is(kUndefined));
}

NodeId TypedNodes::compare_numbers(Operator op, const Typed& left, const Typed& right) {
  if (op == Operator::kGreater) return compare_numbers(Operator::kLess, right, left);
  if (op == Operator::kGreaterOrEqual) return compare_numbers(Operator::kLessOrEqual, right, left);
  const Op real_op = op == Operator::kLess          ? Op::kLess
                     : op == Operator::kLessOrEqual ? Op::kLessOrEqual
                     : op == Operator::kEqual       ? Op::kEqual
                                                    : Op::kNotEqual;
  const NodeId as_reals = graph_.apply(real_op, left.number, right.number);
  // If a double holds one operand exactly, rounding the other cannot change which is larger.
  if (is_narrow(left.number) || is_narrow(right.number)) return as_reals;
  const NodeId equal = graph_.apply(Op::kWideEqual, left.wide, right.wide);
  const NodeId as_integers = op == Operator::kLess ? graph_.apply(Op::kWideLess, left.wide, right.wide)
                             : op == Operator::kLessOrEqual
                                 ? graph_.negation(graph_.apply(Op::kWideLess, right.wide, left.wide))
                             : op == Operator::kEqual ? equal
                                                      : graph_.negation(equal);
  return graph_.select(graph_.both(is_integral(left), is_integral(right)), as_integers, as_reals);
}

std::optional<Typed> TypedNodes::comparison(Operator op, const Typed& left, const Typed& right) {
  const NodeId strings = graph_.both(left.is(kString), right.is(kString));
  if (strings != kFalse && op != Operator::kEqual && op != Operator::kNotEqual) return std::nullopt;
  const NodeId numbers = graph_.both(is_number(left), is_number(right));
  const NodeId of_strings =
      graph_.apply(op == Operator::kEqual ? Op::kEqual : Op::kNotEqual, left.folded, right.folded);
  const NodeId truth =
      numbers == kFalse ? of_strings : graph_.select(strings, of_strings, compare_numbers(op, left, right));
  return strict(boolean_where(graph_.either(numbers, strings), truth), left, right);
}

std::optional<Typed> TypedNodes::identical(const Typed& left, const Typed& right) {
  const auto both_are = [&](classad::Type type) { return graph_.both(left.is(type), right.is(type)); };
  if (both_are(kList) != kFalse || both_are(kAd) != kFalse) return std::nullopt;
  const NodeId numbers = graph_.either(graph_.either(both_are(kBoolean), both_are(kInteger)), both_are(kReal));
  const NodeId same_number = graph_.both(numbers, compare_numbers(Operator::kEqual, left, right));
  const NodeId same_string = graph_.both(both_are(kString), graph_.apply(Op::kEqual, left.exact, right.exact));
  const NodeId same =
      graph_.either(graph_.either(both_are(kUndefined), both_are(kError)), graph_.either(same_number, same_string));
  const NodeId aborted = graph_.either(left.is(kAborted), right.is(kAborted));
  return or_else(boolean_where(graph_.negation(aborted), same), aborted, kFalse);
}

/// The result for two integers. The caller picks it only where both operands are of that type.
Typed TypedNodes::integer_arithmetic(Operator op, const Typed& left, const Typed& right) {
  NodeId number = kFalse;
  if (op == Operator::kDivide || op == Operator::kRemainder) {
    number = graph_.apply(Op::kQuotient, left.number, right.number);
  } else {
    number = graph_.apply(instructions_for(op).real, left.number, right.number);
  }
  if (op == Operator::kRemainder) {
    number = graph_.apply(Op::kSubtract, left.number, graph_.apply(Op::kMultiply, number, right.number));
    graph_.assume_within(number, graph_[left.number].bounds.magnitude());
  }
  if (!is_narrow(left.number) || !is_narrow(right.number) || !is_narrow(number)) {
    return from_wide(graph_.apply(instructions_for(op).wide, left.wide, right.wide));
  }
  return from_narrow(number);
}

Typed TypedNodes::arithmetic(Operator op, const Typed& left, const Typed& right) {
  const NodeId numbers = graph_.both(is_number(left), is_number(right));
  // It counts only where both are numbers. If one is never an integer, this spares the integers' instructions.
  const bool is_never_integral = is_integral(left) == kFalse || is_integral(right) == kFalse;
  const NodeId any_real = is_never_integral ? kTrue : graph_.either(left.is(kReal), right.is(kReal));
  NodeId is_integer = graph_.both(numbers, graph_.negation(any_real));
  if (op == Operator::kDivide || op == Operator::kRemainder) {
    is_integer = graph_.both(is_integer, graph_.apply(Op::kNotEqual, right.number, kFalse));
  }
  Typed result = integer_arithmetic(op, left, right);
  if (op == Operator::kRemainder) return strict(numeric(result, is_integer, kFalse), left, right);
  const NodeId real = graph_.apply(instructions_for(op).real, left.real, right.real);
  const NodeId finite_above = graph_.apply(Op::kNotEqual, real, graph_.constant(HUGE_VAL));
  result.number = graph_.select(any_real, real, result.number);
  result.real = graph_.select(any_real, real, result.real);
  return strict(numeric(result, is_integer, graph_.both(graph_.both(numbers, any_real), finite_above)), left, right);
}

Typed TypedNodes::bitwise(Operator op, const Typed& left, const Typed& right) {
  const Typed forms = from_wide(graph_.apply(instructions_for(op).wide, left.wide, right.wide));
  return strict(numeric(forms, graph_.both(left.is(kInteger), right.is(kInteger)), kFalse), left, right);
}

std::optional<Typed> TypedNodes::apply(Operator op, std::span<const Typed> operands) {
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
