#include "matchmaker/cycle/turns.hpp"

#include <algorithm>

namespace updraft::cycle {

std::vector<Entrant> all_entrants(const snapshot::Demand& demand) {
  std::vector<Entrant> entrants;
  for (AccountId id = 0; id < demand.submitters.size(); ++id) {
    for (const snapshot::Seat& seat : demand.submitters[id].seats) entrants.push_back({id, seat});
  }
  return entrants;
}

struct Turns::Turn {
  AccountId submitter;
  const TurnTerms& terms;
  double& pie;
  Allowance allowance{.limits = terms.limits};
  bool limited = false;
};

Turns::Turns(const Inputs& inputs, Accounts& accounts, SlotPicker& picker)
    : inputs_(inputs),
      accounts_(accounts),
      picker_(picker),
      jobs_left_(all_jobs(inputs.demand)),
      refusals_(inputs.demand.ads.size()),
      rejected_in_turn_(inputs.demand.ads.size()) {}

bool Turns::take(const Entrant& entrant, const TurnTerms& terms, double& pie) {
  const std::vector<snapshot::Request>& requests = inputs_.demand.submitters[entrant.account].requests;
  ++turn_;
  picker_.start_turn(entrant.account, terms.group);
  Turn turn{entrant.account, terms, pie};
  for (std::uint32_t request = 0; request < requests.size(); ++request) {
    if (entrant.covers(requests[request]) && !serve(turn, request)) return true;
  }
  return must_end(turn) || turn.allowance.rank_only || turn.limited;
}

bool Turns::must_end(Turn& turn) const {
  Allowance& allowance = turn.allowance;
  allowance.rank_only = allowance.used.all >= allowance.limits.all;
  return (allowance.rank_only && !(turn.terms.lenient && picker_.any_held_offer())) ||
         allowance.used.all >= turn.terms.room;
}

bool Turns::serve(Turn& turn, std::uint32_t request) {
  const std::uint32_t ad = inputs_.demand.submitters[turn.submitter].requests[request].ad;
  const std::uint32_t& left = jobs_left_[turn.submitter][request];
  // Depth first, a match stands for as many jobs as its slot will hold.
  for (std::int64_t unserved = left; left > 0 && unserved > 0 && rejected_in_turn_[ad] != turn_;) {
    if (must_end(turn)) return false;
    const std::variant<Choice, Denial> outcome = picker_.pick(ad, turn.allowance);
    if (const auto* choice = std::get_if<Choice>(&outcome)) {
      grant(turn, request, *choice);
      unserved -= inputs_.policy.depth_first ? picker_.jobs_in_slot({ad, choice->offer}) : 1;
      continue;
    }
    const auto& denial = std::get<Denial>(outcome);
    rejected_in_turn_[ad] = turn_;
    if (!turn.allowance.rank_only) refusals_[ad] = denial.refusal;  // Past the limit, the limit is the cause.
    turn.limited = turn.limited || denial.limited;
    if (denial.limited && !inputs_.policy.considers_preemption && !inputs_.policy.uses_slot_weights) return false;
  }
  return true;
}

void Turns::set_budget(const Turn& turn, Grant& grant) {
  const snapshot::Offer& offer = inputs_.pool.offers[grant.offer];
  if (!offer.is_partitionable || offer.has_consumption_policy) return;
  if (!grant.group && !accounts_[turn.submitter].standing.ceiling) return;
  const double budget =
      grant.group ? std::min(grant.weight, turn.terms.quota - accounts_.group_usage(*grant.group)) : grant.weight;
  // The weights of a slot's pieces add up to its own, unless each counts as 1.
  if (budget >= offer.weight && inputs_.policy.uses_slot_weights) return;
  const Piece first =
      picker_.piece({inputs_.demand.submitters[turn.submitter].requests[grant.request].ad, grant.offer});
  grant.budget = std::max(budget, first.weight);
  grant.cores = std::min(offer.cores, std::max(first.cores, first.cores_within(*grant.budget)));
}

void Turns::grant(Turn& turn, std::uint32_t request, const Choice& choice) {
  set_budget(turn, grants_.emplace_back(
                       Grant{turn.submitter, request, choice.offer, choice.weight, choice.cores, turn.terms.group}));
  turn.allowance.used.all += choice.weight;
  if (accounts_.holder_of(choice.offer) == kNobody) turn.allowance.used.free += choice.weight;
  turn.pie -= choice.weight;
  accounts_.transfer(choice.offer, turn.submitter, choice.weight);
  --jobs_left_[turn.submitter][request];
  refusals_[inputs_.demand.submitters[turn.submitter].requests[request].ad].reset();
}

}  // namespace updraft::cycle
