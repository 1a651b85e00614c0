#include "matchmaker/cycle/fair_share.hpp"

#include <algorithm>
#include <cmath>

namespace updraft::cycle {

/// The submitters' limits in one spin. The order of the arithmetic is HTCondor's, since a last bit can decide a slot.
class FairShare::Slices {
 public:
  Slices(const FairShare& owner, std::span<const AccountId> submitters, const Share& share)
      : accounts_(owner.accounts_), policy_(owner.policy_), total_(std::min(owner.inputs_.pool.weight, share.quota)) {
    for (const AccountId id : submitters) worst_ = std::max(worst_, priority(id));
    for (const AccountId id : submitters) norm_ += worst_ / priority(id);
    if (share.group) {
      group_room_ =
          std::max(0.0F, static_cast<float>(share.quota) - static_cast<float>(accounts_.group_usage(*share.group)));
    }
  }

  [[nodiscard]] Limits of(AccountId id) const {
    const double fair = std::max(0.0, worst_ / (priority(id) * norm_) * total_ - accounts_[id].usage);
    const double all = policy_.ignores_priorities ? DBL_MAX : fair;
    const double free = std::min(all, group_room_);
    return {policy_.considers_preemption ? all : free, free};
  }

  /// The better priority first, then the more starved, then by name.
  [[nodiscard]] std::tuple<double, double, AccountId> place(AccountId id) const {
    const double entitled = accounts_[id].usage + of(id).all;
    return {priority(id), entitled > 0 ? accounts_[id].usage / entitled : FLT_MAX, id};
  }

 private:
  [[nodiscard]] double priority(AccountId id) const { return accounts_[id].standing.priority; }

  const Accounts& accounts_;
  const policy::Policy& policy_;
  double total_;
  double worst_ = 0;
  double norm_ = 0;
  double group_room_ = DBL_MAX;
};

void FairShare::serve(std::vector<AccountId>& submitters, const Share& share) {
  std::vector<AccountId> below_floor = submitters;
  std::erase_if(below_floor, [&](AccountId id) { return accounts_[id].usage >= accounts_[id].standing.floor; });
  if (!below_floor.empty()) spin(below_floor, share, Spin::kFloor);
  Spin kind = Spin::kFirst;
  while (spin(submitters, share, kind) && !submitters.empty() && turns_.any_offer()) kind = Spin::kLater;
}

bool FairShare::spin(std::vector<AccountId>& submitters, const Share& share, Spin kind) {
  const bool lenient = kind != Spin::kLater && policy_.considers_preemption;
  const auto group_is_full = [&] {
    return share.group && !lenient && accounts_.group_usage(*share.group) >= share.quota;
  };
  if (group_is_full()) return false;
  if (!policy_.considers_preemption) std::erase_if(submitters, [&](AccountId id) { return !has_idle_jobs(id); });

  const Slices slices(*this, submitters, share);
  double pie = 0;
  for (const AccountId id : submitters) pie += slices.of(id).all;
  if (!policy_.considers_preemption && pie <= 0) return false;
  if (kind != Spin::kLater) std::ranges::sort(submitters, {}, [&](AccountId id) { return slices.place(id); });

  const double whole_pie = pie;
  std::vector<AccountId> staying;
  bool ended = false;
  for (const AccountId id : submitters) {
    ended = ended || group_is_full();
    if (ended || visit(id, {slices.of(id), HUGE_VAL, lenient, share.group}, kind, pie)) staying.push_back(id);
  }
  const bool somebody_left = staying.size() < submitters.size();
  submitters = std::move(staying);
  return pie < whole_pie || somebody_left;
}

bool FairShare::visit(AccountId id, TurnTerms terms, Spin kind, double& pie) {
  if (!has_idle_jobs(id)) return false;
  const Account& account = accounts_[id];
  const double least_weight = inputs_.pool.least_weight;
  if (kind == Spin::kFloor) terms.limits.all = std::min(terms.limits.all, account.standing.floor);
  terms.limits.all = std::min(terms.limits.all, pie);
  if (kind == Spin::kLater && terms.limits.all < least_weight) return true;
  if (account.standing.ceiling) terms.room = std::max(0.0, *account.standing.ceiling - std::floor(account.usage));
  // A partitionable slot can be granted in part, so a small ceiling starves nobody of it.
  if (terms.room == 0 || (terms.room < least_weight && !turns_.any_partitionable_offer())) return false;
  return turns_.take(id, terms, pie);
}

}  // namespace updraft::cycle
