#include "matchmaker/policy/review.hpp"

#include <fmt/core.h>

#include "host/config/macros.hpp"
#include "matchmaker/policy/catalogue.hpp"

namespace updraft::policy {
namespace {

void check_group_knobs(const config::Config& config, const GroupTree& groups, base::Diagnostics& found) {
  for (const std::string& name : config.names()) {
    const Knob* knob = find_knob(name);
    if (knob == nullptr || !knob->pattern.starts_with("GROUP_") || !knob->pattern.ends_with('*')) continue;
    const std::optional<config::Setting> setting = config.find(name);
    if (!setting) continue;
    const std::string spelled = setting->name.substr(setting->name.size() - name.size() + knob->pattern.size() - 1);
    const std::optional<GroupId> group = groups.find(spelled);
    if (!group) {
      found.push_back({setting->where,
                       fmt::format("{} has no effect, since GROUP_NAMES gives no group {}", setting->name, spelled)});
    } else if (knob->pattern == "GROUP_QUOTA_DYNAMIC_*" && groups[*group].is_static) {
      found.push_back(
          {setting->where, fmt::format("{} has no effect, since the group has a static quota too", setting->name)});
    } else if (groups[*group].name != spelled) {
      found.push_back(
          {setting->where, fmt::format("{} and {} are two spellings of one group", spelled, groups[*group].name)});
    }
  }
}

void check_group_names(const config::Config& config, const GroupTree& groups, base::Diagnostics& found) {
  const config::Setting names = config.find("GROUP_NAMES").value_or(config::Setting());
  for (const std::string_view name : base::list_items(names.value)) {
    const std::optional<GroupId> group = groups.find(name);
    if (!group || groups[*group].name == name) continue;
    found.push_back({names.where, fmt::format("{} and {} are two spellings of one group, with one quota", name,
                                              groups[*group].name)});
  }
}

/// HTCondor has many macros built in that we lack.
void check_macros(const config::Config& config, const std::string& name, base::Diagnostics& found) {
  const Knob* knob = find_knob(name);
  if (knob == nullptr || knob->support != Support::kHonoured || knob->pattern.starts_with('*')) return;
  const config::Setting& setting = *config.unexpanded(name);
  config::Expander expander(config, setting);
  static_cast<void>(expander.expand(setting.value));
  for (const std::string& macro : expander.undefined()) {
    found.push_back({setting.where,
                     fmt::format("{} uses $({}), which is not defined and stands for nothing", setting.name, macro),
                     "if HTCondor has it built in, give the output of 'condor_config_val -dump'"});
  }
}

void check_spelling(const config::Config& config, base::Diagnostics& found) {
  constexpr std::size_t kMostSlips = 2;
  for (const std::string& name : config.names()) {
    if (const Knob* known = find_knob(name); known != nullptr && known->support != Support::kUnknown) continue;
    for (const Knob& knob : all_knobs()) {
      if (knob.support != Support::kHonoured || knob.is_family() ||
          base::edit_distance(base::upper(name), knob.pattern) > kMostSlips)
        continue;
      const config::Setting& setting = *config.unexpanded(name);
      found.push_back(
          {setting.where, fmt::format("{} is no knob of a negotiator, but {} is", setting.name, knob.pattern)});
    }
  }
}

}  // namespace

bool is_overlooked(const config::Config& config, std::string_view name) {
  const Knob* knob = find_knob(name);
  if (knob == nullptr || (knob->support != Support::kNotHonoured && knob->support != Support::kNotServed)) return false;
  const std::string value = base::lower(config.value(name));
  return !value.empty() && (value == "false" || value == "0") == (knob->default_value == "true");
}

base::Diagnostics overlooked_knobs(const config::Config& config) {
  base::Diagnostics found;
  for (const std::string& name : config.names()) {
    const config::Setting& setting = *config.unexpanded(name);
    check_macros(config, name, found);
    if (!is_overlooked(config, name) || find_knob(name)->support == Support::kNotServed) continue;
    found.push_back({setting.where, setting.name + " is not honoured, so HTCondor may decide otherwise"});
  }
  return found;
}

base::Diagnostics likely_mistakes(const config::Config& config, const GroupTree& groups) {
  base::Diagnostics found;
  check_group_names(config, groups, found);
  check_group_knobs(config, groups, found);
  check_spelling(config, found);
  return found;
}

}  // namespace updraft::policy
