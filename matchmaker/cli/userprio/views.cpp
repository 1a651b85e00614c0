#include "matchmaker/cli/userprio/views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/text/ascii.hpp"
#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"

namespace updraft::cli {
namespace {

using Entry = accounting::Book::value_type;

/// Groups by name, then submitters with the best priority first.
std::vector<const Entry*> in_order(const accounting::Book& book) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : book) entries.push_back(&entry);
  std::ranges::stable_sort(
      entries, {}, [](const Entry* entry) { return entry->second.is_group ? 0 : entry->second.effective_priority(); });
  return entries;
}

std::string ceiling_of(const accounting::Record& record, const char* none) {
  return record.ceiling ? std::to_string(*record.ceiling) : none;
}
std::string floor_of(const accounting::Record& record, const char* none) {
  return record.floor > 0 ? std::to_string(record.floor) : none;
}

std::string leases_as_json(const accounting::Record& record) {
  std::string fields;
  for (const auto& [field, lease] : record.leases) {
    const bool was_none =
        field != accounting::Field::kFactor && lease.value_before < (field == accounting::Field::kFloor ? 1 : 0);
    fields += fmt::format(R"({}"{}": {{"expires": {}, "then": {}}})", fields.empty() ? "" : ", ", name_of(field),
                          lease.expires, was_none ? "null" : json_number(lease.value_before));
  }
  return '{' + fields + '}';
}

void print_leases(std::span<const Entry* const> entries, std::ostream& out) {
  const char* gap = "\n";
  for (const Entry* entry : entries) {
    for (const auto& [field, lease] : entry->second.leases) {
      out << std::exchange(gap, "")
          << fmt::format("The {} of {} is leased until {}.\n", name_of(field), text::printable(entry->first),
                         date(lease.expires));
    }
  }
}

std::string record_fields(const std::string& name, const accounting::Record& record) {
  return fmt::format(
      R"("name": {}, "is_group": {}, "effective_priority": {}, "real_priority": {}, "factor": {}, "in_use": {}, )"
      R"("ceiling": {}, "floor": {}, "usage_hours": {}, "leases": {})",
      json_string(name), record.is_group, json_number(record.effective_priority()), json_number(record.real_priority),
      json_number(record.factor), json_number(record.in_use.weight), ceiling_of(record, "null"),
      floor_of(record, "null"), json_number(record.accumulated.weight / 3600), leases_as_json(record));
}

std::vector<std::string> record_row(const std::string& name, const accounting::Record& record) {
  const auto of_submitter = [&](double number) { return record.is_group ? "" : fmt::format("{:.2f}", number); };
  return {record.is_group ? "group " + name : name,
          of_submitter(record.effective_priority()),
          of_submitter(record.real_priority),
          of_submitter(record.factor),
          amount(record.in_use.weight),
          ceiling_of(record, ""),
          floor_of(record, ""),
          fmt::format("{:.2f}", record.accumulated.weight / 3600),
          record.last_used != 0 ? date(record.last_used) : ""};
}

std::string sentence(const accounting::Change& change) {
  return fmt::format("{}: {}: {} -> {}", change.name, change.what, change.from, change.to);
}

}  // namespace

void print_records(const accounting::Book& book, bool json, std::ostream& out) {
  const std::vector<const Entry*> entries = in_order(book);
  if (json) {
    print_objects(out, entries.size(),
                  [&](std::size_t i) { return record_fields(entries[i]->first, entries[i]->second); });
    out << '\n';
    return;
  }
  if (book.empty()) {
    out << "There are no records yet. A cycle with --state makes them, and so does --import.\n";
    return;
  }
  if (const std::optional<std::int64_t> updated = last_update(book)) out << "As of " << date(*updated) << "\n\n";
  Table table("lrrrrrrrl");
  table.add({"Name", "Priority", "Real", "Factor", "In use", "Ceiling", "Floor", "Total hours", "Last used"});
  for (const Entry* entry : entries) table.add(record_row(entry->first, entry->second));
  table.print(out);
  print_leases(entries, out);
}

void print_changes(std::span<const state::HistoryEntry> entries, bool json, std::ostream& out) {
  if (json) {
    print_history(entries, json, out);
    return;
  }
  for (const state::HistoryEntry& entry : entries) out << text::printable(sentence(entry.change)) << '\n';
}

void print_history(std::span<const state::HistoryEntry> entries, bool json, std::ostream& out) {
  if (json) {
    print_objects(out, entries.size(), [&](std::size_t i) {
      const auto& [time, author, change] = entries[i];
      return fmt::format(R"("time": {}, "author": {}, "name": {}, "what": {}, "old": {}, "new": {})", time,
                         json_string(author), json_string(change.name), json_string(change.what),
                         json_string(change.from), json_string(change.to));
    });
    out << '\n';
    return;
  }
  Table table("lll");
  table.add({"Time", "Author", "Change"});
  for (const state::HistoryEntry& entry : entries) table.add({date(entry.time), entry.author, sentence(entry.change)});
  table.print(out);
}

}  // namespace updraft::cli
