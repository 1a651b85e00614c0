#include "matchmaker/cycle/allocator.hpp"

#include <algorithm>

namespace updraft::cycle {

Allocator::Allocator(const Inputs& of_partition, Progress& so_far, const plan::Engine& workforce)
    : inputs(of_partition), progress(so_far), engine(workforce), refusals(inputs.demand.ads.size()) {
  engine.workers.run(
      {[&] { picker = std::make_unique<SlotPicker>(inputs, accounts, ads, progress.concurrency, engine); },
       [&] { leftovers = std::make_unique<Leftovers>(inputs, progress.left, progress.granted); }});
}

std::variant<Grant*, Denial> Allocator::try_match(SubmitterId submitter, std::uint32_t request,
                                                  const Allowance& allowance, std::optional<policy::GroupId> group) {
  std::variant<Choice, Denial> outcome = picker->pick(inputs.ad_of(submitter, request), allowance);
  const auto* choice = std::get_if<Choice>(&outcome);
  if (choice == nullptr) return std::get<Denial>(std::move(outcome));
  --progress.left[submitter][request];
  return &grants.emplace_back(Grant{submitter, request, choice->offer, choice->weight, choice->cores, group});
}

void Allocator::set_budget(Grant& grant, std::optional<double> rest_of_quota) const {
  const snapshot::Offer& offer = inputs.pool.offers[grant.offer];
  if (!offer.is_carved_by_startd()) return;
  if (!rest_of_quota && !accounts[grant.submitter].standing.ceiling) return;
  grant.is_limited = true;
  const double budget = std::min(grant.weight, rest_of_quota.value_or(HUGE_VAL));
  // The weights of a slot's pieces add up to its own, unless each counts as 1.
  if (budget >= offer.weight && inputs.policy.uses_slot_weights) return;
  const Piece first = picker->piece({inputs.ad_of(grant.submitter, grant.request), grant.offer});
  grant.budget = std::max(budget, first.weight);
  grant.cores = std::min(offer.cores, std::max(first.cores, first.cores_within(*grant.budget)));
}

void Allocator::charge(const Grant& grant) {
  accounts.transfer(grant.offer, grant.submitter, grant.weight);
  refusals[inputs.ad_of(grant.submitter, grant.request)].reset();
}

}  // namespace updraft::cycle
