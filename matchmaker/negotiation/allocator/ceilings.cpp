// Where a submitter's ceiling is applied: to the choice of a slot, and to what a schedd may take of a partitionable
// one.
#include <algorithm>

#include "matchmaker/negotiation/allocator/allocator.hpp"

namespace updraft::negotiation {

double SlotPicker::below_ceiling() const { return std::min(most_, accounts_[submitter_].below_ceiling()); }

bool SlotPicker::within_ceiling(plan::Pair pair, double weight) {
  if (!std::isfinite(below_ceiling()) || accounts_.holder_of(CandidateId(pair.slot)) == submitter_) return true;
  const bool matched_in_part = partitionable_.contains(pair.slot) && !carver_.carvable().contains(pair.slot);
  return (matched_in_part ? carver_.dynamic_size(pair).weight : weight) <= below_ceiling();
}

bool SlotPicker::any_within_ceiling(AutoclusterId job, const kernels::SlotSet& candidates) {
  most_ = HUGE_VAL;
  bool any = false;
  candidates.for_each<CandidateId>([&](CandidateId candidate) {
    const std::optional<Carving> carving =
        !any && carver_.carvable().contains(candidate) ? carver_.try_carving({job, candidate}) : std::nullopt;
    any =
        any || within_ceiling({job, candidate}, carving ? carving->weight : inputs_.pool.candidates[candidate].weight);
  });
  return any;
}

void Allocator::set_budget(Match& match, std::optional<double> rest_of_quota) const {
  const pool::CandidateSlot& candidate = inputs.pool.candidates[match.candidate];
  if (!candidate.is_carved_by_startd()) return;
  if (!rest_of_quota && !accounts[match.submitter].record.ceiling) return;
  match.is_limited = true;
  const double budget = std::min(match.weight, rest_of_quota.value_or(HUGE_VAL));
  // The weights of a slot's dynamic slots add up to its own, unless each counts as 1.
  if (budget >= candidate.weight && inputs.policy.uses_slot_weights) return;
  const DynamicSlotSize first = picker->dynamic_size({inputs.ad_of(match.submitter, match.request), match.candidate});
  match.budget = std::max(budget, first.weight);
  match.cores = std::min(candidate.cores, std::max(first.cores, first.cores_within(*match.budget)));
}

}  // namespace updraft::negotiation
