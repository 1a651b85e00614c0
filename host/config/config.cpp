#include "host/config/config.hpp"

#include <algorithm>

#include "host/base/ascii.hpp"
#include "host/base/mapped.hpp"
#include "host/config/macros.hpp"

namespace updraft::config {

Config::Config(std::string_view local_name, Environment environment)
    : prefixes_{"negotiator.", ""}, environment_(std::move(environment)) {
  if (!local_name.empty()) prefixes_.insert(prefixes_.begin(), base::lower(local_name) + '.');
}

std::string_view Config::without_prefix(std::string_view key) const {
  const auto has = [&](const std::string& prefix) { return key.starts_with(prefix); };
  return key.substr(std::ranges::find_if(prefixes_, has)->size());
}

void Config::set(Setting setting) {
  const std::string key = base::lower(setting.name);
  for (std::size_t from = 0; const auto macro = next_macro(setting.value, from);) {
    from = macro->start + 1;
    const std::string name = base::lower(macro->name());
    if (!macro->function.empty() || (name != key && name != without_prefix(key))) continue;
    // HTCondor lets a prefixed value take the place of the plain one here too.
    const Setting* earlier = unexpanded(name);
    const std::string so_far(earlier != nullptr && !earlier->value.empty() ? earlier->value : macro->fallback());
    setting.value.replace(macro->start, macro->end - macro->start, so_far);
    check_size(setting.value, setting);
    from = macro->start + so_far.size();
  }
  Setting& stored = settings_[key];
  if (stored.is_default && (key == "subsystem" || key == "localname")) return;  // A dump has those of the tool.
  const bool is_boolean =
      base::equal_ignoring_case(setting.value, "true") || base::equal_ignoring_case(setting.value, "false");
  // HTCondor keeps the default's spelling.
  if (is_boolean && stored.is_default && base::equal_ignoring_case(setting.value, stored.value))
    setting.value = stored.value;
  stored = std::move(setting);
}

const Setting* Config::unexpanded(std::string_view name) const {
  for (const std::string& prefix : prefixes_) {
    if (const auto found = settings_.find(prefix + base::lower(name)); found != settings_.end()) return &found->second;
  }
  return nullptr;
}

std::optional<Setting> Config::find(std::string_view name) const {
  const Setting* written = unexpanded(name);
  if (written == nullptr) return std::nullopt;
  Setting setting = *written;
  setting.value = std::string(base::trim(Expander(*this, *written).expand(written->value)));
  return setting.value.empty() ? std::nullopt : std::optional(setting);
}

std::vector<std::string> Config::names() const {
  auto names = base::mapped(settings_, [&](const auto& entry) { return std::string(without_prefix(entry.first)); });
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace updraft::config
