#include "matchmaker/accounting/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/ascii.hpp"
#include "host/base/mapped.hpp"

namespace updraft::accounting {
namespace {

constexpr std::array kFields = {Field::kCeiling, Field::kFloor, Field::kFactor, Field::kRealPriority};

std::string value_of(const Record& record, Field field) {
  switch (field) {
    case Field::kCeiling: return record.ceiling ? std::to_string(*record.ceiling) : "none";
    case Field::kFloor: return record.floor > 0 ? std::to_string(record.floor) : "none";
    case Field::kFactor: return fmt::format("{}", record.factor);
    case Field::kUsage: return fmt::format("{:.2f} weighted hours", record.accumulated.weight / 3600);
    case Field::kUsageBegan: return std::to_string(record.usage_began);
    case Field::kLastUsed: return std::to_string(record.last_used);
    default: return fmt::format("{}", record.real_priority);
  }
}

std::string usage_of(const Record& record) { return value_of(record, Field::kUsage); }

std::string summary_of(const Record& record) {
  const auto parts =
      base::mapped(kFields, [&](Field field) { return fmt::format("{} {}", name_of(field), value_of(record, field)); });
  return fmt::format("({}, {})", fmt::join(parts, ", "), usage_of(record));
}

Record& existing(Records& records, const std::string& name, const std::string& file) {
  if (const auto found = records.find(name); found != records.end()) return found->second;
  const std::vector<std::string> near = near_matches(records, name);
  throw base::InputError(
      {{file},
       fmt::format("there is no record of {}{}", name,
                   near.empty() ? "" : fmt::format("; near matches: {}", fmt::join(near, ", "))),
       "spell the name as the listing does; for somebody who has not submitted yet, 'updraft userprio' has --create"});
}

void check_range(Field field, double value, const std::string& file) {
  constexpr double kMostWeight = INT32_MAX;  // HTCondor's.
  const bool is_limit = field == Field::kCeiling || field == Field::kFloor;
  const double least = is_limit                        ? -1
                       : field == Field::kFactor       ? 1
                       : field == Field::kRealPriority ? kernels::kBestRealPriority
                                                       : 0;
  const double most = is_limit ? kMostWeight : 1e18;
  if (value >= least && value <= most && (!is_limit || value == std::floor(value))) return;
  throw base::InputError({{file},
                          fmt::format("a {} must be a {}number from {} to {}{}", name_of(field),
                                      is_limit ? "whole " : "", least, most, is_limit ? ", where -1 is none" : "")});
}

void assign(Record& record, Field field, double value) {
  switch (field) {
    case Field::kCeiling: record.ceiling = value >= 0 ? std::optional(std::llround(value)) : std::nullopt; break;
    case Field::kFloor: record.floor = std::llround(std::max(value, 0.0)); break;
    case Field::kFactor: record.factor = value; break;
    case Field::kRealPriority: record.real_priority = value; break;
    case Field::kUsage: record.accumulated.weight = value; break;
    case Field::kUsageBegan: record.usage_began = std::llround(value); break;
    case Field::kLastUsed: record.last_used = std::llround(value);
  }
}

double leasable_value(const Record& record, Field field) {
  if (field == Field::kFactor) return record.factor;
  return static_cast<double>(field == Field::kCeiling ? record.ceiling.value_or(-1) : record.floor);
}

Change end_lease(const std::string& name, Record& record, Field field) {
  const std::string before = value_of(record, field);
  assign(record, field, record.leases.extract(field).mapped().value_before);
  return {name, fmt::format("{}, as its lease ends", name_of(field)), before, value_of(record, field)};
}

}  // namespace

const char* name_of(Field field) {
  return std::array{"ceiling", "floor", "factor", "real priority", "usage", "start of usage", "time of last use"}
      [static_cast<std::size_t>(field)];
}

std::vector<Change> create(Records& records, const std::string& name, const FactorFor& factor_for) {
  if (records.contains(name)) return {};
  const std::size_t at = name.find('@');
  if (at == 0 || at >= name.size() - 1 || name.find_first_of(base::kBlanks) != std::string::npos) {
    throw base::InputError(
        {{"updraft"}, fmt::format("'{}' is not a submitter's full name", name), "write [GROUP.]USER@DOMAIN"});
  }
  const Record record{.factor = factor_for(name), .updated = last_update(records)};
  records.emplace(name, record);
  return {{name, "record", "none", summary_of(record)}};
}

Change set(Records& records, const std::string& name, Field field, double value, const std::string& file) {
  check_range(field, value, file);
  Record& record = existing(records, name, file);
  if (record.is_group && std::ranges::count(kFields, field) > 0) {
    throw base::InputError({{file},
                            fmt::format("{} is a group, and a group's {} decides nothing", name, name_of(field)),
                            fmt::format("set GROUP_QUOTA_{0} or GROUP_PRIO_FACTOR_{0} in the configuration", name)});
  }
  const std::string before = value_of(record, field);
  assign(record, field, value);
  return {name, name_of(field), before, value_of(record, field)};
}

std::vector<Change> lease(Records& records, const std::string& name, Field field, double value, std::int64_t now,
                          double seconds, const std::string& file) {
  if (std::isnan(seconds) || seconds < 1 || seconds > INT32_MAX)
    throw base::InputError({{file}, fmt::format("a lease must last from 1 to {} seconds", INT32_MAX)});
  std::vector<Change> changes = lapse_leases(records, now);
  Record& record = existing(records, name, file);
  if (const auto held = record.leases.find(field); held != record.leases.end()) {
    throw base::InputError(
        {{file},
         fmt::format("the {} of {} has a lease for {} more seconds", name_of(field), name, held->second.expires - now),
         fmt::format("cancel that first, with -cancel{}lease", name_of(field))});
  }
  const Lease made{now + std::llround(seconds), leasable_value(record, field)};
  changes.push_back(set(records, name, field, value, file));
  changes.back().what += fmt::format(", for {} seconds", made.expires - now);
  record.leases.emplace(field, made);
  return changes;
}

Change cancel_lease(Records& records, const std::string& name, Field field, const std::string& file) {
  Record& record = existing(records, name, file);
  if (record.leases.contains(field)) return end_lease(name, record, field);
  throw base::InputError({{file}, fmt::format("the {} of {} has no lease", name_of(field), name)});
}

std::vector<Change> lapse_leases(Records& records, std::int64_t now) {
  std::vector<Change> changes;
  for (auto& [name, record] : records) {
    for (const auto& [field, attribute] : kLeasable) {
      const auto held = record.leases.find(field);
      if (held != record.leases.end() && held->second.expires <= now) changes.push_back(end_lease(name, record, field));
    }
  }
  return changes;
}

Change reset_usage(Records& records, const std::string& name, std::int64_t now, const std::string& file) {
  Record& record = existing(records, name, file);
  const std::string before = usage_of(record);
  record.accumulated = {};
  record.usage_began = now;
  return {name, "usage", before, usage_of(record)};
}

Change remove(Records& records, const std::string& name, const std::string& file) {
  const std::string before = summary_of(existing(records, name, file));
  records.erase(name);
  return {name, "record", before, "none"};
}

std::vector<Change> merge(Records& records, const Records& imported) {
  std::vector<Change> changes;
  for (const auto& [name, record] : imported) {
    Record& kept = records.try_emplace(name, record).first->second;
    if (summary_of(kept) != summary_of(record))
      changes.push_back({name, "record", summary_of(kept), summary_of(record)});
    kept = record;
  }
  return changes;
}

}  // namespace updraft::accounting
