// A job's arguments and environment. Version 1 has no quoting; version 2 quotes with ', and doubles a ' inside.
#include <map>
#include <string>
#include <utility>

#include "host/classad/functions/families.hpp"

namespace updraft::classad {
namespace {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

constexpr std::string_view kSeparators = " \t\n\r";
constexpr bool separates(char c) { return kSeparators.find(c) != std::string_view::npos; }

/// Empty if a quote is left open.
std::optional<Words> split_quoted(std::string_view line) {
  Words words;
  bool in_word = false;
  bool in_quotes = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (!in_quotes && separates(line[i])) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (line[i] != '\'') {
      words.back() += line[i];
    } else if (in_quotes && line.substr(i).starts_with("''")) {
      words.back() += line[i++];
    } else {
      in_quotes = !in_quotes;
    }
  }
  return in_quotes ? std::nullopt : std::optional(words);
}

void append_quoted(std::string& line, std::string_view word) {
  if (!line.empty()) line += ' ';
  if (word.empty()) line += "''";
  bool in_quotes = false;
  for (const char c : word) {
    const bool needs_quotes = separates(c) || c == '\'';
    if (std::exchange(in_quotes, needs_quotes) != needs_quotes) line += '\'';
    line.append(c == '\'' ? 2 : 1, c);
  }
  if (in_quotes) line += '\'';
}

/// The version that the second argument asks for, or 0 if it is neither.
int version_of(const Call& call) {
  if (call.size() == 1) return 2;
  const bool known = call[1] == Value::integer(1) || call[1] == Value::integer(2);
  return known ? static_cast<int>(call[1].as_integer()) : 0;
}

Value args_to_list(const Call& call) {
  if (version_of(call) == 0 || !call[0].is_string()) return Value::error();
  if (version_of(call) == 1) return call.list_of(base::split(call[0].as_string(), kSeparators));
  const std::optional<Words> words = split_quoted(call[0].as_string());
  if (!words) return Value::error();
  return call.evaluator.make_list(
      base::mapped(*words, [&](const auto& word) { return call.evaluator.make_string(word); }));
}

Value list_to_args(const Call& call) {
  if (version_of(call) == 0 || !call[0].is(Type::kList)) return Value::error();
  std::string line;
  for (const Expr* element : call[0].as_list().children) {
    const Value word = call.element(call[0], *element);
    if (!word.is_string()) return word.is_aborted() ? word : Value::error();
    if (version_of(call) == 2) {
      append_quoted(line, word.as_string());
    } else if (word.as_string().find_first_of(kSeparators) == std::string_view::npos) {
      line.append(line.empty() ? "" : " ").append(word.as_string());
    } else {
      return Value::error();
    }
  }
  return call.evaluator.make_string(line);
}

bool assign(Environment& environment, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0) return false;
  environment[std::string(assignment.substr(0, equals))] = assignment;
  return true;
}

Value quoted_environment(const Environment& environment, Evaluator& evaluator) {
  std::string line;
  for (const auto& [name, assignment] : environment) append_quoted(line, assignment);
  return evaluator.make_string(line);
}

Value env_v1_to_v2(const Call& call) {
  if (!call[0].is_string()) return call[0].is_undefined() ? call[0] : Value::error();
  // A mark in front chooses the separator.
  const std::string_view line = call[0].as_string();
  const bool chooses = line.find_first_of("!#$%&*+,-/:;<>?@^`|~\x1F") == 0;
  Environment environment;
  for (std::string_view assignment : base::split(line, std::string{chooses ? line.front() : ';', '\n'})) {
    assignment.remove_prefix(std::min(assignment.find_first_not_of(kSeparators), assignment.size()));
    if (!assignment.empty() && !assign(environment, assignment)) return Value::error();
  }
  return quoted_environment(environment, call.evaluator);
}

Value merge_environment(const Call& call) {
  Environment environment;
  for (const Value& argument : call.arguments) {
    if (argument.is_undefined()) continue;
    const std::optional<Words> words = argument.is_string() ? split_quoted(argument.as_string()) : std::nullopt;
    if (!words) return argument.is_aborted() ? argument : Value::error();
    for (const std::string& assignment : *words) {
      if (!assign(environment, assignment)) return Value::error();
    }
  }
  return quoted_environment(environment, call.evaluator);
}

constexpr auto kArgumentFunctions = std::to_array<Function>({
    {"argsToList", 1, 2, args_to_list},
    {"listToArgs", 1, 2, list_to_args},
    {"envV1ToV2", 1, 1, env_v1_to_v2},
    {"mergeEnvironment", 0, Function::kAny, merge_environment, Function::Takes::kValuesInOrder},
});

}  // namespace

std::span<const Function> argument_functions() { return kArgumentFunctions; }

}  // namespace updraft::classad
