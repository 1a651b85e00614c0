#include "matchmaker/accounting/accountant.hpp"

#include <algorithm>

#include "host/base/ascii.hpp"
#include "host/base/mapped.hpp"

namespace updraft::accounting {
namespace {

/// Returns the mean weight that the record held.
double charge(Record& record, double elapsed, std::int64_t now) {
  const Usage seconds{record.in_use.slots * elapsed + record.uncharged.slots,
                      record.in_use.weight * elapsed + record.uncharged.weight};
  const double mean =
      record.subtree_in_use > 0 ? record.subtree_in_use : record.in_use.weight + record.uncharged.weight / elapsed;
  record.accumulated += seconds;
  record.uncharged = {};
  if (record.accumulated.slots > 0 && record.usage_began == 0) record.usage_began = now;
  if (seconds.slots > 0) record.last_used = now;
  return mean;
}

void decay_all(Records& records, std::int64_t now, double half_life, kernels::Backend& backend) {
  std::map<std::int64_t, std::vector<Record*>> by_last_update;
  for (auto& [name, record] : records) {
    if (record.updated.value_or(now) < now) by_last_update[record.updated.value_or(now)].push_back(&record);
  }
  for (const auto& [updated, due] : by_last_update) {
    const double elapsed = static_cast<double>(now) - static_cast<double>(updated);
    auto priorities = base::mapped(due, &Record::real_priority);
    const auto usage = base::mapped(due, [&](Record* record) { return charge(*record, elapsed, now); });
    backend.decay(priorities, usage, kernels::retention(elapsed, half_life));
    for (std::size_t i = 0; i < due.size(); ++i) due[i]->real_priority = priorities[i];
  }
}

/// Groups' names ignore case, so a group keeps its record when the configuration spells it anew.
void respell_group(Records& records, const std::string& name) {
  if (records.contains(name)) return;
  const auto old = std::ranges::find_if(records, [&](const auto& entry) {
    return entry.second.is_group && base::equal_ignoring_case(entry.first, name);
  });
  if (old == records.end()) return;
  records.emplace(name, old->second);
  records.erase(old);
}

}  // namespace

void advance(Records& records, std::span<const Observation> observed, std::int64_t now, double half_life,
             const FactorFor& factor_for, kernels::Backend& backend) {
  decay_all(records, now, half_life, backend);
  for (auto& [name, record] : records) {
    if (record.updated > now) continue;
    record.updated = now;
    record.in_use = {};
    record.subtree_in_use = 0;
  }
  for (const Observation& seen : observed) {
    if (seen.is_group) respell_group(records, seen.name);
    const Record newcomer{.is_group = seen.is_group, .factor = factor_for(seen.name), .updated = now};
    Record& record = records.try_emplace(seen.name, newcomer).first->second;
    if (record.updated != now) continue;
    record.in_use = seen.in_use;
    record.subtree_in_use = seen.subtree_in_use;
  }
}

}  // namespace updraft::accounting
