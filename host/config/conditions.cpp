#include "host/config/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/base/ascii.hpp"
#include "host/config/macros.hpp"
#include "host/config/templates.hpp"
#include "host/config/version.hpp"

namespace updraft::config {
namespace {

/// What follows `keyword`, if the text starts with that word.
std::optional<std::string_view> after(std::string_view keyword, std::string_view line) {
  const std::string_view word(line.begin(), std::ranges::find_if_not(line, base::continues_name));
  return base::equal_ignoring_case(word, keyword) ? std::optional(base::trim(line.substr(word.size()))) : std::nullopt;
}

std::optional<bool> literal(std::string_view condition) {
  const std::string word = base::lower(condition);
  if (word == "true" || word == "yes" || word == "t") return true;
  if (word.empty() || word == "false" || word == "no" || word == "f") return false;
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && *end == '\0' ? std::optional(number != 0) : std::nullopt;
}

std::optional<bool> compare_version(const Version& actual, std::string_view test) {
  const std::string_view relation = test.substr(0, test.find_first_not_of("!<=>"));
  const std::vector<std::string_view> parts = base::list_items(test.substr(relation.size()), "vV.");
  if (parts.size() < 2 || parts.size() > 3) return std::nullopt;
  Version wanted = actual;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (std::from_chars(parts[i].data(), parts[i].data() + parts[i].size(), wanted[i]).ec != std::errc())
      return std::nullopt;
  }
  const char found = actual < wanted ? '<' : actual > wanted ? '>' : '=';
  return (relation.find(found) != std::string_view::npos || (relation.empty() && found == '=')) !=
         relation.starts_with('!');
}

bool is_defined(std::string_view name, const Config& config) {
  if (const auto used = after("use", name); used && !used->empty()) {
    const std::vector<std::string_view> parts = base::list_items(*used, ":");
    return !parts.empty() && is_template_category(parts[0]) &&
           (parts.size() == 1 || template_text(parts[0], parts[1], ""));
  }
  const Setting* setting = config.unexpanded(name);
  return setting != nullptr ? !setting->value.empty() : !name.empty() && literal(name);
}

}  // namespace

bool Conditions::holds(std::string_view condition, const base::Location& where) const {
  const Setting origin{"this condition", "", where};
  const std::string expanded = Expander(config_, origin).expand(condition);
  std::string_view test = base::trim(expanded);
  const bool negated = test.starts_with('!');
  if (negated) test = base::trim(test.substr(1));
  std::optional<bool> result = literal(test);
  if (const auto name = after("defined", test)) result = is_defined(*name, config_);
  if (const auto relation = after("version", test)) result = compare_version(pool_version(config_), *relation);
  if (result) return *result != negated;
  throw base::InputError(
      {where, fmt::format("HTCondor cannot test '{}'", test),
       "a condition is 'defined NAME', 'version >= X.Y', a number or a boolean; $INT(EXPRESSION) gives one"});
}

bool Conditions::take(std::string_view line, const base::Location& where) {
  const std::string keyword = base::lower(line.substr(0, line.find_first_of(base::kBlanks)));
  const std::string_view condition = base::trim(line.substr(keyword.size()));
  if (keyword == "if") {
    const bool taken = active() && holds(condition, where);
    blocks_.push_back({where, taken, taken || !active()});
    return true;
  }
  if (keyword != "elif" && keyword != "else" && keyword != "endif") return false;
  if (blocks_.empty() || (keyword != "endif" && blocks_.back().in_else)) {
    throw base::InputError({where, fmt::format("this '{}' belongs to no 'if'", keyword)});
  }
  Block& block = blocks_.back();
  block.in_else = keyword == "else";
  block.active = !block.settled && (keyword != "elif" || holds(condition, where));
  block.settled = block.settled || block.active;
  if (keyword == "endif") blocks_.pop_back();
  return true;
}

void Conditions::finish() const {
  if (!blocks_.empty()) throw base::InputError({blocks_.back().where, "this 'if' has no 'endif'"});
}

}  // namespace updraft::config
