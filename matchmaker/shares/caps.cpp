#include "matchmaker/shares/caps.hpp"

#include <algorithm>

namespace updraft::shares {

Caps::Caps(const Rules& rules, const UsageHistory& history, const Holdings& holdings, double interval)
    : rules_(std::get_if<TargetRules>(&rules)), interval_(std::max(interval, 1.0)) {
  if (rules_ == nullptr || rules_->caps.empty()) return;
  for (const auto& [account, usage] : history.accounts) add(account, {rules_->remembered(usage.windows), 0});
  for (const auto& [account, amount] : holdings) take(account, amount.weight);
}

bool Caps::applies(const TargetRules::Cap& cap, const Account& account) const {
  const std::string& name = account.*cap.credential;
  if (!cap.name.empty() || name.empty()) return !name.empty() && cap.name == name;
  const auto has_own_cap = [&](const TargetRules::Cap& other) {
    return other.credential == cap.credential && other.name == name;
  };
  const auto has_own_target = [&](const TargetRules::Level& level) {
    return level.credential == cap.credential && level.targets.contains(name);
  };
  return std::ranges::none_of(rules_->caps, has_own_cap) && std::ranges::none_of(rules_->levels, has_own_target);
}

void Caps::add(const Account& account, Used used) {
  if (rules_ == nullptr) return;
  all_past_ += used.past;
  for (const TargetRules::Cap& cap : rules_->caps) {
    if (!applies(cap, account)) continue;
    Used& sum = used_[{&cap, account.*cap.credential}];
    sum = {sum.past + used.past, sum.held + used.held};
  }
}

Caps::Room Caps::room_for(const Account& account) const {
  Room least;
  if (rules_ == nullptr) return least;
  for (const TargetRules::Cap& cap : rules_->caps) {
    if (!applies(cap, account)) continue;
    const auto found = used_.find({&cap, account.*cap.credential});
    const Used used = found != used_.end() ? found->second : Used();
    const bool is_past_percent = 100 * used.past > cap.most * all_past_;
    const double weight =
        cap.is_percent ? (is_past_percent ? 0 : HUGE_VAL) : (cap.most - used.past) / interval_ - used.held;
    if (weight < least.weight) least = {std::max(weight, 0.0), &cap};
  }
  return least;
}

}  // namespace updraft::shares
