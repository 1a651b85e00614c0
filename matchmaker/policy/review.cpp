#include "matchmaker/policy/review.hpp"

#include <fmt/core.h>

#include "matchmaker/policy/catalogue.hpp"

namespace updraft::policy {
namespace {

void check_group_knobs(const config::Config& config, const GroupTree& groups, std::vector<text::Diagnostic>& found) {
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

void check_group_names(const config::Config& config, const GroupTree& groups, std::vector<text::Diagnostic>& found) {
  const config::Setting names = config.find("GROUP_NAMES").value_or(config::Setting());
  for (const std::string_view name : text::list_items(names.value)) {
    const std::optional<GroupId> group = groups.find(name);
    if (!group || groups[*group].name == name) continue;
    found.push_back({names.where, fmt::format("{} and {} are two spellings of one group, with one quota", name,
                                              groups[*group].name)});
  }
}

}  // namespace

bool is_overlooked(const config::Config& config, std::string_view name) {
  const Knob* knob = find_knob(name);
  if (knob == nullptr || knob->support != Support::kNotHonoured) return false;
  const std::string value = text::lower(config.find(name).value_or(config::Setting()).value);
  return !value.empty() && value != "false" && value != "0";
}

std::vector<text::Diagnostic> overlooked_knobs(const config::Config& config) {
  std::vector<text::Diagnostic> found;
  for (const std::string& name : config.names()) {
    if (!is_overlooked(config, name)) continue;
    const config::Setting& setting = *config.unexpanded(name);
    found.push_back({setting.where, setting.name + " is not honoured, so HTCondor may decide otherwise"});
  }
  return found;
}

std::vector<text::Diagnostic> likely_mistakes(const config::Config& config, const GroupTree& groups) {
  std::vector<text::Diagnostic> found;
  check_group_names(config, groups, found);
  check_group_knobs(config, groups, found);
  return found;
}

}  // namespace updraft::policy
