#pragma once

#include "host/plan/engine/matrix.hpp"
#include "matchmaker/negotiation/allocator/accounts.hpp"
#include "matchmaker/negotiation/group_quotas.hpp"

namespace updraft::negotiation {

/// The requests' and candidates' ads with what the negotiator adds to them: priorities, groups and usage.
class CycleAds {
 public:
  CycleAds(const Inputs& inputs, const Accounts& accounts, std::span<const GroupQuota> quotas);

  [[nodiscard]] plan::MatchInputs match_inputs() const { return {jobs_, slots_, inputs_.globals}; }

  /// The group whose turn it is, if any.
  void set_negotiating_group(std::optional<policy::GroupId> group) { negotiating_group_ = group; }

  /// Lays the attributes that move during a cycle over the ad at `index`.
  void amend(plan::Side side, std::uint32_t index, classad::AmendedAd& ad) const;

  /// All that is added to a submitter's jobs in its own group's turn, with the present usage.
  [[nodiscard]] classad::AmendedAd added_to_jobs_of(SubmitterId submitter);

  /// Gives `use` a job's and a slot's ads as they are now, for the reference evaluator.
  template <class Use>
  auto with_pair(plan::Pair pair, const Use& use) const {
    const ads::ListedAd listed_job = jobs_.ad(pair.job);
    const ads::ListedAd listed_slot = slots_.ad(pair.slot);
    classad::AmendedAd job(listed_job);
    classad::AmendedAd slot(listed_slot);
    amend(plan::Side::kJob, pair.job, job);
    amend(plan::Side::kSlot, pair.slot, slot);
    return use(job, slot);
  }

 private:
  friend class UsageFeed;

  const Inputs& inputs_;
  const Accounts& accounts_;
  plan::BySide<std::vector<SubmitterId>> owners_;
  ads::AdList jobs_;
  ads::AdList slots_;
  std::optional<policy::GroupId> negotiating_group_;
};

/// Keeps the usage in one matrix up to date.
class UsageFeed {
 public:
  explicit UsageFeed(const CycleAds& ads) : ads_(ads) {}

  /// The matrix's moving numbers must start with these. The lists are the cycle's ads, or copies with what it adds.
  [[nodiscard]] static std::vector<plan::MovingNumber> numbers_in(const plan::MatchInputs& lists);
  void tell(plan::Matrix& matrix);

 private:
  const CycleAds& ads_;
  std::size_t told_ = 0;  // Of the accounts' changes.
};

}  // namespace updraft::negotiation
