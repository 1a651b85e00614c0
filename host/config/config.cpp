#include "host/config/config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/text/ascii.hpp"

namespace updraft::config {
namespace {

constexpr std::string_view kPrefix = "negotiator.";
constexpr int kMaxDepth = 64;
constexpr std::size_t kMaxBytes = std::size_t{1} << 20U;

/// `$(name)`, `$(name:fallback)` or `$function(name)`.
struct Macro {
  std::size_t start;
  std::size_t end;
  std::string_view function;
  std::string_view name;
  std::string_view fallback;
};

std::optional<Macro> next_macro(std::string_view value, std::size_t from) {
  for (std::size_t start = value.find('$', from); start != std::string_view::npos; start = value.find('$', start + 1)) {
    const std::size_t open = value.find('(', start);
    if (open == std::string_view::npos) break;
    const std::string_view function = value.substr(start + 1, open - start - 1);
    if ((start > 0 && value[start - 1] == '$') || !std::ranges::all_of(function, text::continues_name)) continue;
    std::size_t end = open + 1;
    for (int depth = 1; depth > 0; ++end) {
      if (end == value.size()) return std::nullopt;
      depth += static_cast<int>(value[end] == '(') - static_cast<int>(value[end] == ')');
    }
    const std::string_view body = value.substr(open + 1, end - open - 2);
    const std::size_t colon = std::min(body.find(':'), body.size());
    return Macro{start, end, function, body.substr(0, colon), body.substr(std::min(colon + 1, body.size()))};
  }
  return std::nullopt;
}

void check_size(const std::string& value, const Setting& origin) {
  if (value.size() <= kMaxBytes) return;
  throw text::InputError({origin.where, fmt::format("{} grows past {} bytes", origin.name, kMaxBytes)});
}

}  // namespace

void Config::set(Setting setting) {
  const std::string key = text::lower(setting.name);
  const std::string_view plain = std::string_view(key).substr(key.starts_with(kPrefix) ? kPrefix.size() : 0);
  auto earlier = settings_.find(key);
  if (earlier == settings_.end()) earlier = settings_.find(std::string(plain));
  for (std::size_t from = 0; const auto macro = next_macro(setting.value, from);) {
    from = macro->start + 1;
    const std::string name = text::lower(macro->name);
    if (!macro->function.empty() || (name != key && name != plain)) continue;
    const std::string so_far(earlier != settings_.end() ? earlier->second.value : macro->fallback);
    setting.value.replace(macro->start, macro->end - macro->start, so_far);
    check_size(setting.value, setting);
    from = macro->start + so_far.size();
  }
  settings_[key] = std::move(setting);
}

const Setting* Config::raw(std::string_view name) const {
  const std::string key = text::lower(name);
  auto found = settings_.find(std::string(kPrefix) + key);
  if (found == settings_.end()) found = settings_.find(key);
  return found == settings_.end() ? nullptr : &found->second;
}

std::optional<Setting> Config::find(std::string_view name) const {
  const Setting* setting = raw(name);
  if (setting == nullptr) return std::nullopt;
  std::string value;
  expand(setting->value, *setting, 0, value);
  if (text::trim(value).empty()) return std::nullopt;
  return Setting{setting->name, std::string(text::trim(value)), setting->where};
}

void Config::expand(std::string_view value, const Setting& origin, int depth, std::string& out) const {
  if (depth > kMaxDepth) {
    throw text::InputError(
        {origin.where, fmt::format("the macros in {} refer to each other without end", origin.name)});
  }
  while (const auto macro = next_macro(value, 0)) {
    if (!macro->function.empty()) {
      throw text::InputError({origin.where,
                              fmt::format("{} needs ${}(), which is not read", origin.name, macro->function),
                              "write the value out, or save 'condor_config_val -dump -expand'"});
    }
    out += value.substr(0, macro->start);
    std::string name;
    expand(macro->name, origin, depth + 1, name);
    const Setting* named = raw(name);
    expand(named != nullptr && !named->value.empty() ? named->value : macro->fallback, origin, depth + 1, out);
    check_size(out, origin);
    value.remove_prefix(macro->end);
  }
  out += value;
}

std::vector<std::string> Config::names() const {
  std::vector<std::string> names;
  for (const auto& [key, setting] : settings_)
    names.push_back(key.substr(key.starts_with(kPrefix) ? kPrefix.size() : 0));
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace updraft::config
