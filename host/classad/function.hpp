// The built-in functions: how one is described, found and called. Their bodies are in functions/.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "host/classad/evaluator.hpp"
#include "host/classad/limits.hpp"
#include "host/classad/operators.hpp"

namespace updraft::classad {

/// At which `stringListMember` and the like split a list, unless they are given others.
inline constexpr std::string_view kSeparatorsOfMembers = ", \t\r\n";
/// The same for `stringListsIntersect`, given its third argument.
[[nodiscard]] inline std::string_view separators_of_intersection(const Value& given) {
  return given.string_or("").empty() ? " ," : given.as_string();
}

/// One call, as its function sees it.
struct Call {
  const Expr& expr;
  std::span<const Value> arguments;  ///< Empty for a function that takes expressions.
  Evaluator& evaluator;
  Context context;

  [[nodiscard]] const Value& operator[](std::size_t index) const { return arguments[index]; }
  [[nodiscard]] std::size_t size() const { return arguments.size(); }
  [[nodiscard]] bool any(Type type) const;
  [[nodiscard]] bool all(Type type) const;
  /// The string at `index`, or `otherwise` if there is none.
  [[nodiscard]] std::string_view string_or(std::size_t index, std::string_view otherwise) const {
    return index < size() ? arguments[index].string_or(otherwise) : otherwise;
  }
  /// Evaluates an element of `list` in the caller's scope, as HTCondor's functions do.
  [[nodiscard]] Value element(const Value& list, const Expr& element) const {
    return evaluator.evaluate(element, Context{context.current, list.scope()});
  }
  /// Error if any argument is one, else undefined if any argument is.
  [[nodiscard]] std::optional<Value> exceptional() const;
  [[nodiscard]] Value list_of(std::span<const std::string_view> strings) const;
};

struct Function {
  enum class Takes : std::uint8_t {
    kValues,         ///< An argument that aborts, aborts the call.
    kValuesInOrder,  ///< The body may stop before an aborted argument, so it gets to see it.
    kBranches,       ///< `ifThenElse`
    kExpressions,    ///< The result depends on more than the arguments' values.
  };
  static constexpr std::size_t kAny = SIZE_MAX;

  Name name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  Value (*body)(const Call&);
  Takes takes = Takes::kValues;
  std::optional<Type> tests_for{};  ///< Set for `isString` and its kin.
  bool matches_patterns = false;    ///< Then the sizes of its arguments do not bound its work.

  [[nodiscard]] bool accepts(std::size_t count) const { return count >= least_arguments && count <= most_arguments; }
};

/// Null if there is no such function.
[[nodiscard]] const Function* find_function(const Name& name);

/// What it takes a function to go through an argument.
[[nodiscard]] inline std::int64_t steps_for(const Value& argument) {
  return static_cast<std::int64_t>(argument.string_or("").size() / kBytesInAStep);
}

/// Calls the known function of `expr`. `argument(i)` evaluates one argument.
template <class Argument>
[[nodiscard]] Value invoke(const Expr& expr, Evaluator& evaluator, Context context, const Argument& argument) {
  const Function& function = *expr.function;
  const std::size_t count = expr.children.size();
  if (!function.accepts(count)) return Value::error();
  if (function.takes == Function::Takes::kBranches) return if_then_else(argument);
  if (function.takes == Function::Takes::kExpressions) return function.body({expr, {}, evaluator, context});
  std::array<Value, 4> few;
  std::vector<Value> many(count > few.size() ? count : 0);
  const std::span<Value> values = many.empty() ? std::span(few).first(count) : std::span(many);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = i > 0 && values[i - 1].is_aborted() ? Value::aborted() : argument(i);
    if (values[i].is_aborted() && function.takes == Function::Takes::kValues) return values[i];
    evaluator.steps_left() -= steps_for(values[i]);
  }
  const Value result = evaluator.steps_left() >= 0 ? function.body({expr, values, evaluator, context}) : Value();
  return evaluator.steps_left() >= 0 ? result : Value::aborted();
}

}  // namespace updraft::classad
