// Building, cutting and comparing strings, version strings among them.
#include <algorithm>
#include <string>

#include "host/classad/functions/families.hpp"
#include "host/classad/limits.hpp"

namespace updraft::classad {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

Value concatenate(const Call& call) {
  std::string result;
  for (const Value& argument : call.arguments) {
    const Value piece = to_string(argument, call.evaluator);
    if (!piece.is_string()) return piece;
    result += piece.as_string();
    if (result.size() > kMaxEvaluationBytes) return Value::aborted();
  }
  return call.evaluator.make_string(result);
}

/// `join(separator, items...)`, `join(separator, list)` or `join(list)`.
Value join(const Call& call) {
  std::vector<Value> values(call.arguments.begin(), call.arguments.end());
  if (call.size() > 0 && call.size() <= 2 && values.back().is(Type::kList)) {
    const Value list = values.back();
    values.assign(1, call.size() == 2 ? call[0] : Value::string(""));
    for (const Expr* element : list.as_list().children) values.push_back(call.element(list, *element));
  }
  std::string_view separator;
  std::string result;
  bool any_undefined = false;
  bool any_item = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value piece = to_string(values[i], call.evaluator);
    if (piece.is_undefined()) {
      any_undefined = true;
    } else if (!piece.is_string()) {
      return piece;
    } else if (i == 0) {
      separator = piece.as_string();
    } else {
      result.append(result.empty() ? "" : separator).append(piece.as_string());
      any_item = true;
    }
    if (result.size() > kMaxEvaluationBytes) return Value::aborted();
  }
  return any_undefined && !any_item ? Value::undefined() : call.evaluator.make_string(result);
}

template <std::string (*kChange)(std::string_view)>
Value change_case(const Call& call) {
  const Value string = to_string(call[0], call.evaluator);
  return string.is_string() ? call.evaluator.make_string(kChange(string.as_string())) : string;
}

/// A negative offset counts from the end, and a negative length leaves that much off the end.
Value substring(const Call& call) {
  if (call.any(Type::kUndefined)) return Value::undefined();
  if (!call[0].is_string() || !call[1].is(Type::kInteger) || !call.arguments.back().is(Type::kInteger)) {
    return Value::error();
  }
  const auto as_int = [&](std::size_t i) { return std::int64_t{static_cast<std::int32_t>(call[i].as_integer())}; };
  const auto size = static_cast<std::int64_t>(call[0].as_string().size());
  const std::int64_t start = std::clamp<std::int64_t>(as_int(1) < 0 ? size + as_int(1) : as_int(1), 0, size);
  const std::int64_t asked = call.size() == 3 ? as_int(2) : size;
  const std::int64_t length = asked < 0 ? std::max<std::int64_t>(0, size - start + asked) : asked;
  return Value::string(call[0].as_string().substr(static_cast<std::size_t>(start), static_cast<std::size_t>(length)));
}

/// HTCondor's natural order: digits compare as numbers, and more leading zeros come first.
int compare_versions(std::string_view left, std::string_view right) {
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  const auto at_difference = [&](std::string_view version) { return same < version.size() ? version[same] : '\0'; };
  const int by_character = at_difference(left) - at_difference(right);
  const std::size_t start = left.substr(0, same).find_last_not_of("0123456789") + 1;
  const bool in_number = start < same || (base::is_digit(at_difference(left)) && base::is_digit(at_difference(right)));
  if (by_character == 0 || !in_number) return by_character;

  const auto number = [&](std::string_view version) {
    return version.substr(start, version.find_first_not_of("0123456789", start) - start);
  };
  const auto leading_zeros = [](std::string_view digits) {
    return static_cast<int>(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  };
  const std::string_view a = number(left);
  const std::string_view b = number(right);
  if (leading_zeros(a) != leading_zeros(b)) return leading_zeros(b) - leading_zeros(a);
  if (leading_zeros(a) > 0 || a.size() == b.size()) return by_character;
  return static_cast<int>(a.size()) - static_cast<int>(b.size());
}

int sign(int order) { return std::clamp(order, -1, 1); }
int compare_exactly(std::string_view left, std::string_view right) { return sign(left.compare(right)); }
int compare_folded(std::string_view left, std::string_view right) {
  return sign(base::compare_ignoring_case(left, right));
}

template <int (*kCompare)(std::string_view, std::string_view)>
Value compare(const Call& call) {
  if (call.any(Type::kUndefined)) return Value::undefined();
  const Value left = to_string(call[0], call.evaluator);
  const Value right = to_string(call[1], call.evaluator);
  if (!left.is_string() || !right.is_string()) return Value::error();
  return Value::integer(kCompare(left.as_string(), right.as_string()));
}

template <Operator kTest>
Value test_versions(const Call& call) {
  const Value order = compare<compare_versions>(call);
  // HTCondor finds these five in any case, but then tells them apart only by their exact spelling.
  const bool exact = call.expr.name.spelling() == call.expr.function->name.spelling();
  return exact || order.is_undefined() ? apply(kTest, order, Value::integer(0)) : Value::error();
}

Value version_in_range(const Call& call) {
  if (call[1].is_undefined() || call[2].is_undefined()) return Value::undefined();
  std::array<std::string_view, 3> versions;
  for (std::size_t i = 0; i < versions.size(); ++i) {
    const Value version = to_string(call[i], call.evaluator);
    if (!version.is_string()) return Value::error();
    versions[i] = version.as_string();
  }
  const auto [tested, least, most] = versions;
  return Value::boolean(compare_versions(least, tested) <= 0 && compare_versions(tested, most) <= 0);
}

/// Empty pieces are dropped, except where a separator other than a blank repeats.
Value split(const Call& call) {
  if (!call.all(Type::kString)) return Value::error();
  const std::string_view separators = call.string_or(1, ", \t");
  std::string_view rest = call[0].as_string();
  std::vector<std::string_view> pieces;
  std::optional<char> last_separator;
  for (std::size_t end = rest.find_first_of(separators); end != kNowhere; end = rest.find_first_of(separators)) {
    if (end > 0 || last_separator == rest[end]) pieces.push_back(rest.substr(0, end));
    if (!base::is_blank(rest[end])) last_separator = rest[end];
    rest.remove_prefix(end + 1);
  }
  if (!rest.empty()) pieces.push_back(rest);
  return call.list_of(pieces);
}

/// The parts around the first '@'. Without one, the whole name is the part numbered `kWhole`.
template <std::size_t kWhole>
Value split_name(const Call& call) {
  if (!call[0].is_string()) return Value::error();
  const std::string_view name = call[0].as_string();
  std::array<std::string_view, 2> parts;
  if (const std::size_t at = name.find('@'); at != kNowhere) {
    parts = {name.substr(0, at), name.substr(at + 1)};
  } else {
    parts[kWhole] = name;
  }
  return call.list_of(parts);
}

constexpr auto kStringFunctions = std::to_array<Function>({
    {"strcat", 0, Function::kAny, concatenate, Function::Takes::kValuesInOrder},
    {"join", 0, Function::kAny, join, Function::Takes::kValuesInOrder},
    {"toUpper", 1, 1, change_case<base::upper>},
    {"toLower", 1, 1, change_case<base::lower>},
    {"substr", 2, 3, substring},
    {"strcmp", 2, 2, compare<compare_exactly>},
    {"stricmp", 2, 2, compare<compare_folded>},
    {"split", 1, 2, split},
    {"splitUserName", 1, 1, split_name<0>},
    {"splitSlotName", 1, 1, split_name<1>},
    {"versioncmp", 2, 2, compare<compare_versions>},
    {"versionLT", 2, 2, test_versions<Operator::kLess>},
    {"versionLE", 2, 2, test_versions<Operator::kLessOrEqual>},
    {"versionEQ", 2, 2, test_versions<Operator::kEqual>},
    {"versionGE", 2, 2, test_versions<Operator::kGreaterOrEqual>},
    {"versionGT", 2, 2, test_versions<Operator::kGreater>},
    {"version_in_range", 3, 3, version_in_range},
});

}  // namespace

std::span<const Function> string_functions() { return kStringFunctions; }

}  // namespace updraft::classad
