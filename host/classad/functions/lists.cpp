#include <algorithm>
#include <utility>

#include "host/classad/functions/families.hpp"

namespace updraft::classad {
namespace {

Value size(const Call& call) {
  const auto count = [](std::size_t items) { return Value::integer(static_cast<std::int64_t>(items)); };
  switch (call[0].type()) {
    case Type::kString: return count(call[0].as_string().size());
    case Type::kList: return count(call[0].as_list().children.size());
    case Type::kAd: return count(call[0].scope()->names().size());
    default: return call[0].is_undefined() ? call[0] : Value::error();
  }
}

template <Operator kTest>
Value member(const Call& call) {
  const Value& item = call[0];
  const Value& list = call[1];
  if (list.is_undefined() || (kTest == Operator::kEqual && item.is_undefined())) return Value::undefined();

  if (!list.is(Type::kList) || item.is_compound() || (kTest == Operator::kEqual && item.is_error())) {
    return Value::error();
  }
  for (const Expr* element : list.as_list().children) {
    const Value found = apply(kTest, call.element(list, *element), item);
    if (found.is_aborted() || found.is_true()) return found;
  }
  return Value::boolean(false);
}

/// Gives `summary` the numbers of a list, without its undefined elements.
template <Value (*kSummary)(std::span<const Value>)>
Value of_numbers(const Call& call) {
  if (!call[0].is(Type::kList)) return call[0].is_undefined() ? call[0] : Value::error();
  std::vector<Value> numbers;
  for (const Expr* element : call[0].as_list().children) {
    const Value value = call.element(call[0], *element);
    if (value.is_undefined()) continue;
    if (!value.is_number()) return value.is_aborted() ? value : Value::error();
    numbers.push_back(value);
  }
  return kSummary(numbers);
}

Value sum(std::span<const Value> numbers) {
  if (numbers.empty()) return Value::integer(0);
  Value total = numbers.front();
  for (const Value& number : numbers.subspan(1)) total = apply(Operator::kAdd, total, number);
  return total;
}

Value average(std::span<const Value> numbers) {
  if (numbers.empty()) return Value::integer(0);
  return apply(Operator::kDivide, sum(numbers), Value::real(static_cast<double>(numbers.size())));
}

/// HTCondor's comparison converts its operands in place, so the winner has the widest type so far.
template <Operator kBeats>
Value extreme(std::span<const Value> numbers) {
  if (numbers.empty()) return Value::undefined();
  Value best = numbers.front();
  for (const Value& number : numbers.subspan(1)) {
    const Value& winner = apply(kBeats, number, best).is_true() ? number : best;
    best = number.is_integral() && best.is_integral() ? to_integer(winner) : to_real(winner);
  }
  return best;
}

std::optional<Operator> comparison_named(std::string_view symbol) {
  using Named = std::pair<std::string_view, Operator>;
  static constexpr auto kComparisons = std::to_array<Named>({{"<", Operator::kLess},
                                                             {"<=", Operator::kLessOrEqual},
                                                             {"!=", Operator::kNotEqual},
                                                             {"==", Operator::kEqual},
                                                             {">", Operator::kGreater},
                                                             {">=", Operator::kGreaterOrEqual},
                                                             {"is", Operator::kIs},
                                                             {"isnt", Operator::kIsNot}});
  const auto* found = std::ranges::find(kComparisons, symbol, &Named::first);
  return found == kComparisons.end() ? std::nullopt : std::optional(found->second);
}

/// `anyCompare` stops at the first true comparison, and `allCompare` at the first false one.
template <bool kStopsAt>
Value compare_each(const Call& call) {
  if (call[0].is_undefined() || call[0].is_aborted()) return call[0];
  const std::optional<Operator> op = comparison_named(call.string_or(0, ""));
  if (!op) return Value::error();
  if (!call[1].is(Type::kList)) return call[1].is_undefined() || call[1].is_aborted() ? call[1] : Value::error();
  Value other = call[2];
  if (other.is_aborted()) return other;
  for (const Expr* element : call[1].as_list().children) {
    const Value value = call.element(call[1], *element);
    const Value result = apply(*op, value, other);
    if (result.is_undefined()) return Value::boolean(false);
    if (!result.is(Type::kBoolean) || result.is_true() == kStopsAt) return result;
    if (*op != Operator::kIs && *op != Operator::kIsNot && value.is(Type::kReal)) other = to_real(other);
  }
  return Value::boolean(!kStopsAt);
}

constexpr auto kListFunctions = std::to_array<Function>({
    {"size", 1, 1, size},
    {"member", 2, 2, member<Operator::kEqual>},
    {"identicalMember", 2, 2, member<Operator::kIs>},
    {"sum", 1, 1, of_numbers<sum>},
    {"avg", 1, 1, of_numbers<average>},
    {"min", 1, 1, of_numbers<extreme<Operator::kLess>>},
    {"max", 1, 1, of_numbers<extreme<Operator::kGreater>>},
    {"anyCompare", 3, 3, compare_each<true>, Function::Takes::kValuesInOrder},
    {"allCompare", 3, 3, compare_each<false>, Function::Takes::kValuesInOrder},
});

}  // namespace

std::span<const Function> list_functions() { return kListFunctions; }

}  // namespace updraft::classad
