// What an administrator may change in the records. Each edit returns what it changed.
#pragma once

#include "matchmaker/accounting/record.hpp"

namespace updraft::accounting {

struct Change {
  std::string name;
  std::string what;
  std::string from;
  std::string to;
};

/// Such as "ceiling".
[[nodiscard]] const char* name_of(Field field);

/// Adds a record with HTCondor's starting values, unless there is one.
[[nodiscard]] std::vector<Change> create(Records& records, const std::string& name, const FactorFor& factor_for);

// For these, a name without a record is a `base::InputError` that lists its near matches. `file` is for the message.

/// A negative ceiling is none. A group's fields decide nothing, so setting one is refused.
[[nodiscard]] Change set(Records& records, const std::string& name, Field field, double value, const std::string& file);
/// Sets a ceiling, a floor or a factor until `seconds` after `now`. It is refused while the field has another lease.
[[nodiscard]] std::vector<Change> lease(Records& records, const std::string& name, Field field, double value,
                                        std::int64_t now, double seconds, const std::string& file);
/// Gives the field the value that it had before its lease.
[[nodiscard]] Change cancel_lease(Records& records, const std::string& name, Field field, const std::string& file);
/// Only the accumulated usage, as in HTCondor. Priority, factor, ceiling and floor stay.
[[nodiscard]] Change reset_usage(Records& records, const std::string& name, std::int64_t now, const std::string& file);
[[nodiscard]] Change remove(Records& records, const std::string& name, const std::string& file);

/// Ends the leases that have run out by `now`, as HTCondor does at the start of a cycle.
std::vector<Change> lapse_leases(Records& records, std::int64_t now);

/// Takes over the records of `imported`, and returns the changes to those that were there already.
[[nodiscard]] std::vector<Change> merge(Records& records, const Records& imported);

}  // namespace updraft::accounting
