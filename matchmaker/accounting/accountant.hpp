#pragma once

#include "kernels/backend.hpp"
#include "matchmaker/accounting/record.hpp"

namespace updraft::accounting {

/// What a cycle's slot ads show of one submitter or group.
struct Observation {
  std::string name;
  bool is_group = false;
  Usage in_use{};
  double subtree_in_use = 0;
};

/// Brings the records up to `now`, as HTCondor's accountant does at the start of a cycle.
///
/// Each record is charged, for the time since its last update, what it was seen to use then. What is `observed` now
/// counts from now on, and a name without a record gets one. A record that is already past `now` stays as it is, so
/// that a clock which steps back neither loses usage nor charges it twice.
void advance(Records& records, std::span<const Observation> observed, std::int64_t now, double half_life,
             const FactorFor& factor_for, kernels::Backend& backend);

}  // namespace updraft::accounting
