#include "matchmaker/policy/knobs.hpp"

#include <fmt/core.h>

#include <array>

#include "host/classad/evaluator.hpp"

namespace updraft::policy {
namespace {

constexpr auto kDefaults = std::to_array<std::pair<const char*, const char*>>({
    {"CONCURRENCY_LIMIT_DEFAULT", "2308032"},
    {"DEFAULT_PRIO_FACTOR", "1000"},
    {"GROUP_ACCEPT_SURPLUS", "false"},
    {"GROUP_AUTOREGROUP", "false"},
    {"GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", "3"},
    {"GROUP_QUOTA_ROUND_ROBIN_RATE", "1.0e100"},
    {"GROUP_SORT_EXPR",
     R"(ifThenElse(AccountingGroup=?="<none>",3.4e+38,ifThenElse(GroupQuota>0,GroupResourcesInUse/GroupQuota,3.3e+38)))"},
    {"NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", "true"},
    {"NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "false"},
    {"NEGOTIATOR_CONSIDER_PREEMPTION", "true"},
    {"NEGOTIATOR_IGNORE_USER_PRIORITIES", "false"},
    {"NEGOTIATOR_MATCHLIST_CACHING", "true"},
    {"NEGOTIATOR_POST_JOB_RANK",
     "(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) - SlotID - "
     "1.0e10*(Offline=?=True))"},
    {"NEGOTIATOR_PRE_JOB_RANK",
     "(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory"},
    {"NEGOTIATOR_STRICT_ENFORCE_QUOTA", "true"},
    {"NEGOTIATOR_USE_SLOT_WEIGHTS", "true"},
    {"NEGOTIATOR_USE_WEIGHTED_DEMAND", "true"},
    {"NICE_USER_PRIO_FACTOR", "1e10"},
    {"PREEMPTION_RANK", "(RemoteUserPrio * 1000000) - ifThenElse(isUndefined(TotalJobRuntime), 0, TotalJobRuntime)"},
    {"PREEMPTION_REQUIREMENTS", "False"},
    {"REMOTE_PRIO_FACTOR", "1e7"},
    {"SLOT_WEIGHT", "Cpus"},
});

KnobExpression parsed(const config::Setting& setting) {
  return {setting.value, classad::Expression(setting.value, setting.name, setting.where)};
}

/// HTCondor lets a number or a boolean be any constant expression.
double as_number(const config::Setting& setting, const char* wanted) {
  const classad::Ad empty;
  classad::Evaluator evaluator(classad::Epoch{0});
  const classad::Value value = evaluator.evaluate(parsed(setting).expression.tree(), empty, empty);
  if (value.is_number()) return value.as_real();
  throw text::InputError(
      {setting.where, fmt::format("{} must be {}, but is '{}'", setting.name, wanted, setting.value)});
}

}  // namespace

config::Config default_config() {
  config::Config config;
  for (const auto& [name, value] : kDefaults) config.set({name, value, {"(default)"}});
  return config;
}

std::optional<config::Setting> Knobs::find_or_default(std::string_view name) const {
  const std::optional<config::Setting> setting = config_.find(name);
  return setting ? setting : defaults_.find(name);
}

std::optional<bool> Knobs::boolean_if_set(std::string_view name) const {
  const std::optional<config::Setting> setting = find_or_default(name);
  return setting ? std::optional(as_number(*setting, "true or false") != 0) : std::nullopt;
}

std::optional<double> Knobs::number_if_set(std::string_view name, double least, double most) const {
  const std::optional<config::Setting> setting = find_or_default(name);
  if (!setting) return std::nullopt;
  const double number = as_number(*setting, "a number");
  if (number >= least && number <= most) return number;
  const std::string bound = number > most ? fmt::format("at most {}", most) : fmt::format("at least {}", least);
  throw text::InputError({setting->where, fmt::format("{} must be {}, but is {}", setting->name, bound, number)});
}

std::optional<KnobExpression> Knobs::expression(std::string_view name) const {
  const std::optional<config::Setting> setting = config_.find(name);
  return setting ? std::optional(parsed(*setting)) : std::nullopt;
}

KnobExpression Knobs::expression_or_default(std::string_view name) const {
  return parsed(find_or_default(name).value_or(config::Setting{std::string(name), "undefined", {}}));
}

std::string Knobs::string(std::string_view name) const { return config_.find(name).value_or(config::Setting()).value; }

std::vector<std::string> Knobs::list(std::string_view name) const {
  const std::string value = string(name);
  const std::vector<std::string_view> items = text::list_items(value);
  return {items.begin(), items.end()};
}

}  // namespace updraft::policy
