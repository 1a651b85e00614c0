#include "matchmaker/accounting/record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/ascii.hpp"

namespace updraft::accounting {
namespace {

std::string user_of(std::string_view name) { return base::lower(name.substr(0, name.rfind('@'))); }

bool has_group_in_front(const std::string& longer, const std::string& shorter) {
  return longer.ends_with('.' + shorter);
}

bool is_limit_on_nobody(const Record& record) {
  return (record.ceiling || record.floor > 0) && record.last_used == 0 && record.in_use.slots == 0;
}

bool is_slip_for(const std::string& typed, const std::string& meant) {
  constexpr std::size_t kLettersPerSlip = 4;
  const std::size_t most = std::min<std::size_t>(2, meant.size() / kLettersPerSlip);
  return typed.size() <= meant.size() + most && base::edit_distance(typed, meant) <= most;
}

}  // namespace

SubmitterPriorities priorities_of(const Records& records) {
  SubmitterPriorities priorities;
  for (const auto& [name, record] : records) {
    if (record.is_group) continue;
    const auto ceiling = record.ceiling ? std::optional(static_cast<double>(*record.ceiling)) : std::nullopt;
    priorities.emplace(name, SubmitterPriority{record.effective_priority(), record.factor, ceiling,
                                               static_cast<double>(record.floor)});
  }
  return priorities;
}

std::optional<std::int64_t> last_update(const Records& records) {
  std::optional<std::int64_t> newest;
  for (const auto& [name, record] : records) newest = std::max(newest, record.updated);
  return newest;
}

std::vector<std::string> near_matches(const Records& records, std::string_view name) {
  const std::string wanted = user_of(name);
  std::vector<std::string> near;
  for (const auto& [other, record] : records) {
    const std::string user = user_of(other);
    const bool in_other_group = !record.is_group && wanted.find('.') != std::string::npos &&
                                has_group_in_front(user, wanted.substr(wanted.rfind('.') + 1));
    if (other != name && (is_slip_for(wanted, user) || has_group_in_front(user, wanted) ||
                          has_group_in_front(wanted, user) || in_other_group)) {
      near.push_back(other);
    }
  }
  return near;
}

base::Diagnostics likely_mistakes(const Records& records, const std::string& file) {
  constexpr std::size_t kMostSearches = 50;  // Each goes through all records. Whoever sets more such limits means them.
  std::size_t searches = 0;
  base::Diagnostics found;
  for (const auto& [name, record] : records) {
    if (record.ceiling && record.floor > *record.ceiling) {
      found.push_back({{file},
                       fmt::format("the floor of {}, {}, is above its ceiling, {}, which wins", name, record.floor,
                                   *record.ceiling)});
    }
    if (!is_limit_on_nobody(record) || ++searches > kMostSearches) continue;
    std::vector<std::string> meant = near_matches(records, name);
    std::erase_if(meant, [&](const std::string& other) {
      return has_group_in_front(user_of(name), user_of(other)) || records.at(other).is_group ||
             is_limit_on_nobody(records.at(other));
    });
    if (meant.empty()) continue;
    found.push_back(
        {{file},
         fmt::format("{} has a limit but has never run a job; was it meant for {}?", name, fmt::join(meant, " or "))});
  }
  return found;
}

}  // namespace updraft::accounting
