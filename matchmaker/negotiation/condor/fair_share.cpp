#include "matchmaker/negotiation/condor/fair_share.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace updraft::negotiation {
namespace {

/// Neighbouring entries of one submitter and schedd get one turn, which covers all their job priorities.
/// As in HTCondor, a later round forgets what an earlier one joined.
void join_neighbours(std::vector<SubmitterEntry>& entries) {
  std::vector<SubmitterEntry> joined;
  for (const SubmitterEntry& entry : entries) {
    const bool follows = !joined.empty() && joined.back().account == entry.account &&
                         joined.back().at_schedd.schedd == entry.at_schedd.schedd;
    if (!follows) joined.push_back(entry);
    joined.back().lowest_priority = entry.at_schedd.job_priority;
  }
  entries = std::move(joined);
}

}  // namespace

/// The submitters' limits in one spin. The order of the arithmetic is HTCondor's, since a last bit can decide a slot.
class FairShare::Slices {
 public:
  Slices(const FairShare& owner, std::span<const SubmitterEntry> entries, const Share& share)
      : accounts_(owner.accounts_), policy_(owner.policy_), total_(std::min(owner.inputs_.pool.weight, share.quota)) {
    for (const SubmitterEntry& entry : entries) worst_ = std::max(worst_, priority(entry.account));
    std::unordered_set<std::uint32_t> counted;
    for (const SubmitterEntry& entry : entries) {
      if (counted.insert(entry.account).second) norm_ += worst_ / priority(entry.account);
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
  [[nodiscard]] auto place(const SubmitterEntry& entry) const {
    const SubmitterId id = entry.account;
    const double entitled = accounts_[id].usage + of(id).all;
    return std::tuple(priority(id), -static_cast<double>(entry.at_schedd.job_priority),
                      entitled > 0 ? accounts_[id].usage / entitled : FLT_MAX, id, entry.at_schedd.schedd);
  }

 private:
  [[nodiscard]] double priority(SubmitterId id) const { return accounts_[id].record.priority; }

  const Accounts& accounts_;
  const policy::Policy& policy_;
  double total_;
  double worst_ = 0;
  double norm_ = 0;
  double group_room_ = DBL_MAX;
};

void FairShare::serve(std::vector<SubmitterEntry>& entries, const Share& share) {
  std::vector<SubmitterEntry> below_floor = entries;
  std::erase_if(below_floor, [&](const SubmitterEntry& entry) {
    return accounts_[entry.account].usage >= accounts_[entry.account].record.floor;
  });
  if (!below_floor.empty()) spin(below_floor, share, Spin::kFloor);
  Spin kind = Spin::kFirst;
  while (spin(entries, share, kind) && !entries.empty() && turns_.picker().any_candidate()) kind = Spin::kLater;
}

bool FairShare::spin(std::vector<SubmitterEntry>& entries, const Share& share, Spin kind) {
  const bool lenient = kind != Spin::kLater && policy_.considers_preemption;
  const auto group_is_full = [&] {
    return share.group && !lenient && accounts_.group_usage(*share.group) >= share.quota;
  };
  if (group_is_full()) return false;
  if (!policy_.considers_preemption)
    std::erase_if(entries, [](const SubmitterEntry& entry) { return !entry.at_schedd.has_idle_jobs; });

  const Slices slices(*this, entries, share);
  double pie = 0;
  for (const SubmitterEntry& entry : entries) pie += slices.of(entry.account).all;
  if (!policy_.considers_preemption && pie <= 0) return false;
  if (kind != Spin::kLater) {
    std::ranges::sort(entries, {}, [&](const SubmitterEntry& entry) { return slices.place(entry); });
    join_neighbours(entries);
    for (const SubmitterEntry& entry : entries) entitlements_[entry.account] = slices.entitlement_of(entry.account);
  }

  const double whole_pie = pie;
  std::vector<SubmitterEntry> staying;
  bool ended = false;
  for (const SubmitterEntry& entry : entries) {
    ended = ended || group_is_full();
    if (ended || visit(entry, {slices.of(entry.account), HUGE_VAL, lenient, share.group, share.quota}, kind, pie))
      staying.push_back(entry);
  }
  const bool somebody_left = staying.size() < entries.size();
  entries = std::move(staying);
  return pie < whole_pie || somebody_left;
}

bool FairShare::visit(const SubmitterEntry& entry, TurnTerms terms, Spin kind, double& pie) {
  if (!entry.at_schedd.has_idle_jobs) return false;
  const SubmitterAccount& account = accounts_[entry.account];
  const double least_weight = inputs_.pool.least_weight;
  if (kind == Spin::kFloor) terms.limits.all = std::min(terms.limits.all, account.record.floor);
  terms.limits.all = std::min(terms.limits.all, pie);
  if (kind == Spin::kLater && terms.limits.all < least_weight) return true;
  if (account.record.ceiling)
    terms.room = std::max(0.0, *account.record.ceiling - std::floor(account.usage + account.preempting));
  // A partitionable slot can be matched in part, so a small ceiling starves nobody of it.
  if (terms.room == 0 || (terms.room < least_weight && !turns_.picker().any_partitionable_candidate())) return false;
  return turns_.take(entry, terms, pie);
}

}  // namespace updraft::negotiation
