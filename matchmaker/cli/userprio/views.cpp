#include "matchmaker/cli/userprio/views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/ascii.hpp"
#include "host/base/mapped.hpp"
#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"

namespace updraft::cli {
namespace {

using Entry = accounting::Records::value_type;

/// Groups by name, then submitters with the best priority first.
std::vector<const Entry*> in_order(const accounting::Records& records) {
  auto entries = base::mapped(records, [](const Entry& entry) { return &entry; });
  std::ranges::stable_sort(
      entries, {}, [](const Entry* entry) { return entry->second.is_group ? 0 : entry->second.effective_priority(); });
  return entries;
}

json::object leases_as_json(const accounting::Record& record) {
  json::object leases;
  for (const auto& [field, lease] : record.leases) {
    const bool was_none =
        field != accounting::Field::kFactor && lease.value_before < (field == accounting::Field::kFloor ? 1 : 0);
    leases[name_of(field)] = {{"expires", lease.expires},
                              {"then", was_none ? nullptr : json::value(lease.value_before)}};
  }
  return leases;
}

void print_leases(std::span<const Entry* const> entries, std::ostream& out) {
  const char* gap = "\n";
  for (const Entry* entry : entries) {
    for (const auto& [field, lease] : entry->second.leases) {
      out << std::exchange(gap, "")
          << fmt::format("The {} of {} is leased until {}.\n", name_of(field), base::printable(entry->first),
                         date(lease.expires));
    }
  }
}

json::object record_as_json(const Entry* entry) {
  const auto& [name, record] = *entry;
  return {{"name", name},
          {"is_group", record.is_group},
          {"effective_priority", record.effective_priority()},
          {"real_priority", record.real_priority},
          {"factor", record.factor},
          {"in_use", record.in_use.weight},
          {"ceiling", record.ceiling ? json::value(*record.ceiling) : nullptr},
          {"floor", record.floor > 0 ? json::value(record.floor) : nullptr},
          {"usage_hours", record.accumulated.weight / 3600},
          {"leases", leases_as_json(record)}};
}

json::object change_as_json(const store::HistoryEntry& entry) {
  const auto& [time, author, change] = entry;
  return {{"time", time},        {"author", author},   {"name", change.name},
          {"what", change.what}, {"old", change.from}, {"new", change.to}};
}

std::vector<std::string> record_row(const std::string& name, const accounting::Record& record) {
  const auto of_submitter = [&](double number) { return record.is_group ? "" : fmt::format("{:.2f}", number); };
  return {record.is_group ? "group " + name : name,
          of_submitter(record.effective_priority()),
          of_submitter(record.real_priority),
          of_submitter(record.factor),
          amount(record.in_use.weight),
          record.ceiling ? std::to_string(*record.ceiling) : "",
          record.floor > 0 ? std::to_string(record.floor) : "",
          fmt::format("{:.2f}", record.accumulated.weight / 3600),
          record.last_used != 0 ? date(record.last_used) : ""};
}

std::string sentence(const accounting::Change& change) {
  return fmt::format("{}: {}: {} -> {}", change.name, change.what, change.from, change.to);
}

}  // namespace

void print_records(const accounting::Records& records, bool as_json, std::ostream& out) {
  const std::vector<const Entry*> entries = in_order(records);
  if (as_json) {
    print_json(rows_of(entries, record_as_json), out);
    return;
  }
  if (records.empty()) {
    out << "There are no records yet. A cycle with --state makes them, and so does --import.\n";
    return;
  }
  if (const std::optional<std::int64_t> updated = last_update(records)) out << "As of " << date(*updated) << "\n\n";
  Table table("lrrrrrrrl");
  table.add({"Name", "Priority", "Real", "Factor", "In use", "Ceiling", "Floor", "Total hours", "Last used"});
  for (const Entry* entry : entries) table.add(record_row(entry->first, entry->second));
  table.print(out);
  print_leases(entries, out);
}

void print_changes(std::span<const store::HistoryEntry> entries, bool as_json, std::ostream& out) {
  if (as_json) {
    print_history(entries, as_json, out);
    return;
  }
  for (const store::HistoryEntry& entry : entries) out << base::printable(sentence(entry.change)) << '\n';
}

void print_history(std::span<const store::HistoryEntry> entries, bool as_json, std::ostream& out) {
  if (as_json) {
    print_json(rows_of(entries, change_as_json), out);
    return;
  }
  Table table("lll");
  table.add({"Time", "Author", "Change"});
  for (const store::HistoryEntry& entry : entries) table.add({date(entry.time), entry.author, sentence(entry.change)});
  table.print(out);
}

}  // namespace updraft::cli
