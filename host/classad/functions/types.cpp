// Tests of type, and conversions.
#include <cstdlib>
#include <string>

#include "host/classad/functions/families.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "host/classad/times.hpp"

namespace updraft::classad {
namespace {

Value has_type(const Call& call) { return Value::boolean(call.expr.function->tests_for == call[0].type()); }

constexpr Function type_test(const char* name, Type type) {
  return {name, 1, 1, has_type, Function::Takes::kValues, type};
}

Value to_boolean(const Call& call) {
  const Value& value = call[0];
  if (value.is_number()) return Value::boolean(value.is_true());
  if (value.is(Type::kRelTime)) return Value::boolean(truncate(value.as_real()) != 0);
  if (!value.is_string()) return value.is_undefined() ? value : Value::error();
  if (base::equal_ignoring_case(value.as_string(), "true")) return Value::boolean(true);
  return base::equal_ignoring_case(value.as_string(), "false") ? Value::boolean(false) : Value::undefined();
}

constexpr auto kTypeFunctions = std::to_array<Function>({
    type_test("isUndefined", Type::kUndefined),
    type_test("isError", Type::kError),
    type_test("isString", Type::kString),
    type_test("isInteger", Type::kInteger),
    type_test("isReal", Type::kReal),
    type_test("isBoolean", Type::kBoolean),
    type_test("isList", Type::kList),
    type_test("isClassAd", Type::kAd),
    type_test("isAbsTime", Type::kAbsTime),
    type_test("isRelTime", Type::kRelTime),
    {"int", 1, 1, [](const Call& call) { return to_integer(call[0]); }},
    {"real", 1, 1, [](const Call& call) { return to_real(call[0]); }},
    {"string", 1, 1, [](const Call& call) { return to_string(call[0], call.evaluator); }},
    {"bool", 1, 1, to_boolean},
});

}  // namespace

std::span<const Function> type_functions() { return kTypeFunctions; }

Value to_integer(const Value& value) {
  if (value.is_integral()) return Value::integer(value.as_integer());
  const Value real = to_real(value);
  return real.is(Type::kReal) ? Value::integer(truncate(real.as_real())) : real;
}

Value to_real(const Value& value) {
  if (value.is(Type::kRelTime)) return Value::real(static_cast<double>(truncate(value.as_real())));
  if (value.is_number() || value.is_time()) return Value::real(value.as_real());
  if (!value.is_string()) return value.is_undefined() ? value : Value::error();
  const std::string written(value.as_string());
  char* end = nullptr;
  const double number = std::strtod(written.c_str(), &end);
  return end == written.c_str() ? Value::error() : Value::real(number);
}

Value to_string(const Value& value, Evaluator& evaluator) {
  if (value.is_string() || value.is_undefined() || value.is_error() || value.is_aborted()) return value;
  if (value.is(Type::kRelTime)) return evaluator.make_string(format_time(Value::rel_time(to_real(value).as_real())));
  return evaluator.make_string(value.is_time() ? format_time(value) : unparse(value));
}

}  // namespace updraft::classad
