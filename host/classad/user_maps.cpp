#include "host/classad/user_maps.hpp"

#include "host/base/ascii.hpp"
#include "host/classad/regex.hpp"

namespace updraft::classad {

void UserMaps::add(std::string_view map, std::string_view method, Rule rule) {
  Rules& rules = rules_[base::lower(map) + '.' + base::lower(method)];
  if (rule.is_pattern) {
    rules.patterns.push_back(rules.all.size());
  } else {
    rules.plain.emplace(rule.key, rules.all.size());
  }
  rules.all.push_back(std::move(rule));
}

std::optional<std::string> UserMaps::look_up(std::string_view map, std::string_view key) const {
  const auto found = rules_.find(base::lower(map) + (map.find('.') == std::string_view::npos ? ".*" : ""));
  if (found == rules_.end()) return std::nullopt;
  const Rules& rules = found->second;
  const auto plain = rules.plain.find(key);
  for (const std::size_t index : rules.patterns) {
    if (plain != rules.plain.end() && plain->second < index) break;
    const auto regex = Regex::compile(rules.all[index].key, "");
    if (!regex || regex->search(key) != Regex::Outcome::kMatch) continue;
    std::string result;
    regex->append_replacement(result, rules.all[index].result, key);
    return result;
  }
  return plain != rules.plain.end() ? std::optional(rules.all[plain->second].result) : std::nullopt;
}

}  // namespace updraft::classad
