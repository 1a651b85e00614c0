#include "matchmaker/accounting/store/clock_steps.hpp"

#include <algorithm>
#include <utility>

namespace updraft::store {
namespace {

void move_times(accounting::Record& record, std::int64_t seconds) {
  for (auto& [field, lease] : record.leases) lease.expires += seconds;
  if (!record.updated) return;
  *record.updated += seconds;
  if (seconds > 0) return;
  record.usage_began = std::min(record.usage_began, *record.updated);
  record.last_used = std::min(record.last_used, *record.updated);
}

}  // namespace

void follow_step(accounting::Records& records, shares::UsageHistories& histories, std::int64_t seconds) {
  for (auto& [name, record] : records) move_times(record, seconds);
  for (auto& [name, history] : histories) {
    if (history.updated) *history.updated += seconds;
  }
}

std::optional<std::int64_t> take_present_time(accounting::Records& records, shares::UsageHistories& histories,
                                              std::int64_t now, std::int64_t longest_gap) {
  std::optional<std::int64_t> found;
  const auto take = [&](std::optional<std::int64_t>& updated) {
    const double gap = static_cast<double>(now) - static_cast<double>(updated.value_or(now));
    if (gap < 0 || gap > static_cast<double>(longest_gap)) found = std::exchange(updated, now);
  };
  for (auto& [name, record] : records) {
    if (const std::optional<std::int64_t> updated = record.updated; updated && *updated > now) {
      found = updated;
      move_times(record, now - *updated);
    }
    take(record.updated);
  }
  for (auto& [name, history] : histories) take(history.updated);
  return found;
}

}  // namespace updraft::store
