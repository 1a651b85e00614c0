#include <string>

#include "host/classad/functions/families.hpp"
#include "host/classad/limits.hpp"
#include "host/classad/regex.hpp"

namespace updraft::classad {
namespace {

Value search(const Call& call, std::string_view subject) {
  const auto regex = Regex::compile(call[0].as_string(), call.string_or(2, ""));
  const Regex::Outcome outcome = regex ? regex->search(subject, call.evaluator.steps_left()) : Regex::Outcome::kGaveUp;
  return outcome == Regex::Outcome::kGaveUp ? Value::error() : Value::boolean(outcome == Regex::Outcome::kMatch);
}

Value regexp(const Call& call) {
  if (const auto exceptional = call.exceptional()) return *exceptional;
  if (!call.all(Type::kString)) return Value::error();
  return search(call, call[1].as_string());
}

Value regexp_member(const Call& call) {
  if (const auto exceptional = call.exceptional()) return *exceptional;
  if (!call[0].is_string() || !call[1].is(Type::kList) || (call.size() == 3 && !call[2].is_string())) {
    return Value::error();
  }
  Value result = Value::boolean(false);
  for (const Expr* element : call[1].as_list().children) {
    const Value subject = call.element(call[1], *element);
    if (subject.is_undefined()) {
      result = subject;
    } else if (!subject.is_string()) {
      return Value::error();
    } else if (search(call, subject.as_string()).is_true()) {
      return Value::boolean(true);
    }
  }
  return result;
}

Value string_list_regexp_member(const Call& call) {
  if (!call.all(Type::kString)) return Value::error();
  const auto regex = Regex::compile(call[0].as_string(), base::lower(call.string_or(3, "")));
  if (!regex) return Value::error();
  const auto items = base::list_items(call[1].as_string(), call.string_or(2, ", "));
  for (const std::string_view item : items) {
    if (regex->search(item, call.evaluator.steps_left()) == Regex::Outcome::kMatch) return Value::boolean(true);
  }
  return items.empty() ? Value::undefined() : Value::boolean(false);
}

/// The option f keeps the text around a match, and g replaces every match.
Value substitute(const Call& call, std::string_view implied_options) {
  if (const auto exceptional = call.exceptional()) return *exceptional;
  if (!call.all(Type::kString)) return Value::error();
  const std::string options = std::string(call.string_or(3, "")).append(implied_options);
  const bool keep_rest = options.find('f') != std::string::npos;
  const auto regex = Regex::compile(call[0].as_string(), options);
  if (!regex) return Value::error();
  const std::string_view subject = call[1].as_string();
  std::string out;
  std::size_t position = 0;
  bool after_empty_match = false;
  do {
    const auto outcome =
        regex->search(subject, call.evaluator.steps_left(), position, static_cast<Regex::Where>(after_empty_match));
    if (outcome == Regex::Outcome::kGaveUp) return Value::error();
    if (outcome == Regex::Outcome::kMatch) {
      if (keep_rest) out += subject.substr(position, regex->match_start() - position);
      if (!regex->append_replacement(out, call[2].as_string(), subject)) return Value::error();
      if (out.size() > kMaxEvaluationBytes) return Value::aborted();
      position = regex->match_end();
      after_empty_match = after_empty_match || regex->match_start() == position;
    } else if (!after_empty_match) {
      break;
    } else {
      if (position == subject.size()) return Value::error();  // HTCondor steps past the end here.
      out += subject[position++];
      after_empty_match = false;
    }
  } while (options.find('g') != std::string::npos);
  return call.evaluator.make_string(keep_rest ? out.append(subject.substr(position)) : out);
}

constexpr Function with_pattern(Function function) {
  function.matches_patterns = true;
  return function;
}

constexpr auto kPatternFunctions = std::to_array<Function>({
    with_pattern({"regexp", 2, 3, regexp}),
    with_pattern({"regexpMember", 2, 3, regexp_member}),
    with_pattern({"stringList_regexpMember", 2, 4, string_list_regexp_member}),
    with_pattern({"regexps", 3, 4, [](const Call& call) { return substitute(call, ""); }}),
    with_pattern({"replace", 3, 4, [](const Call& call) { return substitute(call, "f"); }}),
    with_pattern({"replaceAll", 3, 4, [](const Call& call) { return substitute(call, "fg"); }}),
});

}  // namespace

std::span<const Function> pattern_functions() { return kPatternFunctions; }

}  // namespace updraft::classad
