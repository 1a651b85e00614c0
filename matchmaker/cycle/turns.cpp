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

Turns::Turns(const Inputs& inputs, Accounts& accounts, SlotPicker& picker, Leftovers& leftovers, JobsLeft& left)
    : inputs_(inputs),
      accounts_(accounts),
      picker_(picker),
      leftovers_(leftovers),
      jobs_left_(left),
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
  const std::uint32_t ad = ad_of(turn.submitter, request);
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

void Turns::set_budget(Grant& grant, std::optional<double> most) {
  const snapshot::Offer& offer = inputs_.pool.offers[grant.offer];
  if (!offer.is_carved_by_startd()) return;
  if (!most && !accounts_[grant.submitter].standing.ceiling) return;
  grant.is_limited = true;
  const double budget = std::min(grant.weight, most.value_or(HUGE_VAL));
  // The weights of a slot's pieces add up to its own, unless each counts as 1.
  if (budget >= offer.weight && inputs_.policy.uses_slot_weights) return;
  const Piece first = picker_.piece({ad_of(grant.submitter, grant.request), grant.offer});
  grant.budget = std::max(budget, first.weight);
  grant.cores = std::min(offer.cores, std::max(first.cores, first.cores_within(*grant.budget)));
}

void Turns::record(const Grant& grant) {
  accounts_.transfer(grant.offer, grant.submitter, grant.weight);
  refusals_[ad_of(grant.submitter, grant.request)].reset();
}

void Turns::grant(Turn& turn, std::uint32_t request, const Choice& choice) {
  const std::optional<policy::GroupId> group = turn.terms.group;
  Grant& made = grants_.emplace_back(Grant{turn.submitter, request, choice.offer, choice.weight, choice.cores, group});
  set_budget(made, group ? std::optional(turn.terms.quota - accounts_.group_usage(*group)) : std::nullopt);
  turn.allowance.used.all += choice.weight;
  if (accounts_.holder_of(choice.offer) == kNobody) turn.allowance.used.free += choice.weight;
  turn.pie -= choice.weight;
  --jobs_left_[turn.submitter][request];
  record(made);
}

std::variant<const Grant*, Cause> Turns::take_one(AccountId submitter, std::uint32_t request, const Room& room) {
  if (jobs_left_[submitter][request] == 0) return Cause::kNoMatch;
  const std::uint32_t ad = ad_of(submitter, request);
  const double most = room.fit == Room::Fit::kWithin ? room.share.weight : HUGE_VAL;
  if (submitter != last_room_.first || most > last_room_.second) picker_.start_turn(submitter, std::nullopt);
  last_room_ = {submitter, most};
  const std::variant<Choice, Denial> outcome = picker_.pick(ad, {.limits = {HUGE_VAL, HUGE_VAL}, .most = most});
  if (const auto* denial = std::get_if<Denial>(&outcome)) {
    const Cause cause = denial->refusal.cause;

    if (cause == Cause::kCeiling && most < accounts_[submitter].below_ceiling()) return Cause::kSubmitterLimit;
    if (cause != Cause::kNoMatch) refusals_[ad] = denial->refusal;
    return cause;
  }
  const auto& choice = std::get<Choice>(outcome);
  Grant& made = grants_.emplace_back(Grant{submitter, request, choice.offer, choice.weight, choice.cores});
  const snapshot::Offer& offer = inputs_.pool.offers[made.offer];
  if (offer.is_carved_by_startd()) {
    made.weight = std::min(offer.weight, accounts_[submitter].below_ceiling());
    made.is_limited = true;
    set_budget(made, std::nullopt);
  }
  --jobs_left_[submitter][request];
  const double reserved = room.share.reserved_by(made);
  if (!leftovers_.fill(made, &room.share)) set_budget(made, room.share.weight);
  made.weight = expected_weight(inputs_, made);
  accounts_.reserve(submitter, std::max(0.0, reserved - made.weight));
  record(made);
  return &made;
}

}  // namespace updraft::cycle
