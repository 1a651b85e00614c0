// What a replay comes to.
#pragma once

#include "matchmaker/simulate/replay.hpp"

namespace updraft::simulate {

/// One of the ways to sort accounts.
struct Kind {
  const char* name;
  std::string shares::Account::* credential;

  /// "(none)" for an account that has no such credential.
  [[nodiscard]] std::string_view of(const shares::Account& account) const {
    return (account.*credential).empty() ? std::string_view("(none)") : account.*credential;
  }
};

inline constexpr std::array kKinds = {Kind{"group", &shares::Account::group},
                                      Kind{"project", &shares::Account::project}, Kind{"user", &shares::Account::user}};

/// Of some jobs. Waits are in seconds, and of those that started.
struct JobTotals {
  std::string name;
  std::size_t completed = 0;
  std::size_t never_fit = 0;
  double core_seconds = 0;
  double share = 0;            ///< Of all core seconds.
  double contended_share = 0;  ///< Of those that were delivered while several of its kind were waiting.
  std::int64_t median_wait = 0;
  std::int64_t wait_95 = 0;
};

struct Figures {
  JobTotals all;
  std::int64_t seconds = 0;  ///< From the first submission to the last end.
  double utilisation = 0;
  std::array<std::vector<JobTotals>, kKinds.size()> by_kind;  ///< The largest share first.
};

[[nodiscard]] Figures figures_of(const Replayed& replayed);

}  // namespace updraft::simulate
