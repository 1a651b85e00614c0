#include "matchmaker/cycle/allocator.hpp"

#include <algorithm>

namespace updraft::negotiation {

Allocator::Allocator(const Inputs& of_partition, Progress& so_far, const plan::Engine& workforce)
    : inputs(of_partition), progress(so_far), engine(workforce), refusals(inputs.demand.ads.size()) {
  engine.workers.run(
      {[&] { picker = std::make_unique<SlotPicker>(inputs, accounts, ads, progress.concurrency, engine); },
       [&] { leftovers = std::make_unique<Leftovers>(inputs, progress.left, progress.matched); }});
}

std::variant<Match*, Denial> Allocator::try_match(SubmitterId submitter, std::uint32_t request,
                                                  const Allowance& allowance, std::optional<policy::GroupId> group) {
  std::variant<Choice, Denial> outcome = picker->pick(inputs.ad_of(submitter, request), allowance);
  const auto* choice = std::get_if<Choice>(&outcome);
  if (choice == nullptr) return std::get<Denial>(std::move(outcome));
  --progress.left[submitter][request];
  return &matches.emplace_back(Match{submitter, request, choice->candidate, choice->weight, choice->cores, group});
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

void Allocator::charge(const Match& match) {
  accounts.transfer(match.candidate, match.submitter, match.weight);
  refusals[inputs.ad_of(match.submitter, match.request)].reset();
}

}  // namespace updraft::negotiation
