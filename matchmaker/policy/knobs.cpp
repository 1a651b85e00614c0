#include "matchmaker/policy/knobs.hpp"

#include <fmt/core.h>

#include "host/classad/evaluator.hpp"
#include "matchmaker/policy/catalogue.hpp"

namespace updraft::policy {
namespace {

KnobExpression parsed(const config::Setting& setting) {
  return {setting.value, classad::Expression(setting.value, setting.name, setting.where)};
}

/// HTCondor lets a number or a boolean be any constant expression.
double as_number(const config::Setting& setting, const char* wanted) {
  const classad::Ad empty;
  classad::Evaluator evaluator(classad::Epoch{0});
  const classad::Value value = evaluator.evaluate(parsed(setting).expression.tree(), empty, empty);
  if (value.is_number()) return value.as_real();
  throw base::InputError(
      {setting.where, fmt::format("{} must be {}, but is '{}'", setting.name, wanted, setting.value)});
}

}  // namespace

std::optional<config::Setting> Knobs::find_or_default(std::string_view name) const {
  const std::optional<config::Setting> setting = config_.find(name);
  static const config::Config kDefaults = default_config();
  return setting ? setting : kDefaults.find(name);
}

std::optional<bool> Knobs::boolean_if_set(std::string_view name) const {
  const std::optional<config::Setting> setting = find_or_default(name);
  return setting ? std::optional(as_number(*setting, "true or false") != 0) : std::nullopt;
}

std::optional<double> Knobs::number_if_set(std::string_view name) const {
  const std::optional<config::Setting> setting = find_or_default(name);
  if (!setting) return std::nullopt;
  const double number = as_number(*setting, "a number");
  const Knob* known = find_knob(name);
  if (known == nullptr) known = find_knob(name.substr(name.find('.') + 1));  // After a local name.
  const auto [least, most] = known != nullptr ? std::pair(known->least, known->most) : std::pair(-1e308, 1e308);
  if (number >= least && number <= most) return number;
  const std::string bound = number > most ? fmt::format("at most {}", most) : fmt::format("at least {}", least);
  throw base::InputError({setting->where, fmt::format("{} must be {}, but is {}", setting->name, bound, number)});
}

std::optional<KnobExpression> Knobs::expression(std::string_view name) const {
  const std::optional<config::Setting> setting = config_.find(name);
  return setting ? std::optional(parsed(*setting)) : std::nullopt;
}

KnobExpression Knobs::expression_or_default(std::string_view name) const {
  return parsed(find_or_default(name).value_or(config::Setting{std::string(name), "undefined", {}}));
}

std::string Knobs::string(std::string_view name) const { return config_.value(name); }

std::vector<std::string> Knobs::list(std::string_view name) const {
  const std::string value = string(name);
  const std::vector<std::string_view> items = base::list_items(value);
  return {items.begin(), items.end()};
}

}  // namespace updraft::policy
