#pragma once

#include <cmath>

#include "matchmaker/shares/usage_history.hpp"

namespace updraft::shares {

/// What Maui's caps leave to each user, group and project in one cycle.
class Caps {
 public:
  /// The weight that an account may still take, and the cap that says so.
  struct Room {
    double weight = HUGE_VAL;
    const TargetRules::Cap* cap = nullptr;
  };

  /// What is held or matched runs at least until the next cycle, `interval` seconds from now. It borrows the rules.
  Caps(const Rules& rules, const UsageHistory& history, const Holdings& holdings, double interval);

  [[nodiscard]] Room room_for(const Account& account) const;
  void take(const Account& account, double weight) { add(account, {0, weight}); }

 private:
  struct Used {
    double past = 0;  ///< Seconds of weight.
    double held = 0;
  };

  void add(const Account& account, Used used);
  [[nodiscard]] bool applies(const TargetRules::Cap& cap, const Account& account) const;

  const TargetRules* rules_;
  double interval_;
  double all_past_ = 0;
  std::map<std::pair<const TargetRules::Cap*, std::string>, Used> used_;  // By cap and name.
};

}  // namespace updraft::shares
