#include "matchmaker/cycle/fair_share.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace updraft::cycle {
namespace {

/// Seats of one submitter and schedd that stand together get one turn, over their job priorities.
/// As in HTCondor, a later round forgets what an earlier one joined.
void join_neighbours(std::vector<Entrant>& entrants) {
  std::vector<Entrant> joined;
  for (const Entrant& entrant : entrants) {
    const bool follows =
        !joined.empty() && joined.back().account == entrant.account && joined.back().seat.schedd == entrant.seat.schedd;
    if (!follows) joined.push_back(entrant);
    joined.back().lowest_priority = entrant.seat.job_priority;
  }
  entrants = std::move(joined);
}

}  // namespace

/// The submitters' limits in one spin. The order of the arithmetic is HTCondor's, since a last bit can decide a slot.
class FairShare::Slices {
 public:
  Slices(const FairShare& owner, std::span<const Entrant> entrants, const Share& share)
      : accounts_(owner.accounts_), policy_(owner.policy_), total_(std::min(owner.inputs_.pool.weight, share.quota)) {
    for (const Entrant& entrant : entrants) worst_ = std::max(worst_, priority(entrant.account));
    std::unordered_set<std::uint32_t> counted;
    for (const Entrant& entrant : entrants) {
      if (counted.insert(entrant.account).second) norm_ += worst_ / priority(entrant.account);
    }
    if (share.group) {
      group_room_ =
          std::max(0.0F, static_cast<float>(share.quota) - static_cast<float>(accounts_.group_usage(*share.group)));
    }
  }

  [[nodiscard]] Entitlement entitlement_of(SubmitterId id) const {
    const double share = worst_ / (priority(id) * norm_);
    return {share, share * total_};
  }

  [[nodiscard]] Limits of(SubmitterId id) const {
    const double fair = std::max(0.0, entitlement_of(id).weight - accounts_[id].usage);
    const double all = policy_.ignores_priorities ? DBL_MAX : fair;
    const double free = std::min(all, group_room_);
    return {policy_.considers_preemption ? all : free, free};
  }

  /// The better priority first, then the higher job priority, then the more starved, then by name.
  [[nodiscard]] auto place(const Entrant& entrant) const {
    const SubmitterId id = entrant.account;
    const double entitled = accounts_[id].usage + of(id).all;
    return std::tuple(priority(id), -static_cast<double>(entrant.seat.job_priority),
                      entitled > 0 ? accounts_[id].usage / entitled : FLT_MAX, id, entrant.seat.schedd);
  }

 private:
  [[nodiscard]] double priority(SubmitterId id) const { return accounts_[id].standing.priority; }

  const Accounts& accounts_;
  const policy::Policy& policy_;
  double total_;
  double worst_ = 0;
  double norm_ = 0;
  double group_room_ = DBL_MAX;
};

void FairShare::serve(std::vector<Entrant>& entrants, const Share& share) {
  std::vector<Entrant> below_floor = entrants;
  std::erase_if(below_floor, [&](const Entrant& entrant) {
    return accounts_[entrant.account].usage >= accounts_[entrant.account].standing.floor;
  });
  if (!below_floor.empty()) spin(below_floor, share, Spin::kFloor);
  Spin kind = Spin::kFirst;
  while (spin(entrants, share, kind) && !entrants.empty() && turns_.picker().any_offer()) kind = Spin::kLater;
}

bool FairShare::spin(std::vector<Entrant>& entrants, const Share& share, Spin kind) {
  const bool lenient = kind != Spin::kLater && policy_.considers_preemption;
  const auto group_is_full = [&] {
    return share.group && !lenient && accounts_.group_usage(*share.group) >= share.quota;
  };
  if (group_is_full()) return false;
  if (!policy_.considers_preemption)
    std::erase_if(entrants, [](const Entrant& entrant) { return !entrant.seat.has_idle_jobs; });

  const Slices slices(*this, entrants, share);
  double pie = 0;
  for (const Entrant& entrant : entrants) pie += slices.of(entrant.account).all;
  if (!policy_.considers_preemption && pie <= 0) return false;
  if (kind != Spin::kLater) {
    std::ranges::sort(entrants, {}, [&](const Entrant& entrant) { return slices.place(entrant); });
    join_neighbours(entrants);
    for (const Entrant& entrant : entrants) entitlements_[entrant.account] = slices.entitlement_of(entrant.account);
  }

  const double whole_pie = pie;
  std::vector<Entrant> staying;
  bool ended = false;
  for (const Entrant& entrant : entrants) {
    ended = ended || group_is_full();
    if (ended || visit(entrant, {slices.of(entrant.account), HUGE_VAL, lenient, share.group, share.quota}, kind, pie))
      staying.push_back(entrant);
  }
  const bool somebody_left = staying.size() < entrants.size();
  entrants = std::move(staying);
  return pie < whole_pie || somebody_left;
}

bool FairShare::visit(const Entrant& entrant, TurnTerms terms, Spin kind, double& pie) {
  if (!entrant.seat.has_idle_jobs) return false;
  const Account& account = accounts_[entrant.account];
  const double least_weight = inputs_.pool.least_weight;
  if (kind == Spin::kFloor) terms.limits.all = std::min(terms.limits.all, account.standing.floor);
  terms.limits.all = std::min(terms.limits.all, pie);
  if (kind == Spin::kLater && terms.limits.all < least_weight) return true;
  if (account.standing.ceiling)
    terms.room = std::max(0.0, *account.standing.ceiling - std::floor(account.usage + account.awaited));
  // A partitionable slot can be granted in part, so a small ceiling starves nobody of it.
  if (terms.room == 0 || (terms.room < least_weight && !turns_.picker().any_partitionable_offer())) return false;
  return turns_.take(entrant, terms, pie);
}

}  // namespace updraft::cycle
