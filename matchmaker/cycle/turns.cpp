#include "matchmaker/cycle/turns.hpp"

#include <algorithm>

namespace updraft::cycle {

std::vector<Entrant> all_entrants(const snapshot::Demand& demand) {
  std::vector<Entrant> entrants;
  for (SubmitterId id{}; id < demand.submitters.size(); ++id) {
    for (const snapshot::Seat& seat : demand.submitters[id].seats) entrants.push_back({id, seat});
  }
  return entrants;
}

struct Turns::Turn {
  SubmitterId submitter;
  const TurnTerms& terms;
  double& pie;
  Allowance allowance{.limits = terms.limits};
  bool limited = false;
};

bool Turns::take(const Entrant& entrant, const TurnTerms& terms, double& pie) {
  const std::vector<snapshot::Request>& requests = inputs_.demand.submitters[entrant.account].requests;
  ++turn_;
  allocator_.picker->start_turn(entrant.account, terms.group);
  Turn turn{entrant.account, terms, pie};
  for (std::uint32_t request = 0; request < requests.size(); ++request) {
    if (entrant.covers(requests[request]) && !serve(turn, request)) return true;
  }
  return must_end(turn) || turn.allowance.rank_only || turn.limited;
}

bool Turns::must_end(Turn& turn) const {
  Allowance& allowance = turn.allowance;
  allowance.rank_only = allowance.used.all >= allowance.limits.all;
  return (allowance.rank_only && !(turn.terms.lenient && allocator_.picker->any_held_offer())) ||
         allowance.used.all >= turn.terms.room;
}

bool Turns::serve(Turn& turn, std::uint32_t request) {
  const AutoclusterId ad = inputs_.ad_of(turn.submitter, request);
  const std::uint32_t& left = allocator_.progress.left[turn.submitter][request];
  // Depth first, a match stands for as many jobs as its slot will hold.
  for (std::int64_t unserved = left; left > 0 && unserved > 0 && rejected_in_turn_[ad] != turn_;) {
    if (must_end(turn)) return false;
    const auto outcome = allocator_.try_match(turn.submitter, request, turn.allowance, turn.terms.group);
    if (Grant* const* grant = std::get_if<Grant*>(&outcome)) {
      charge(turn, **grant);
      unserved -= inputs_.policy.depth_first ? allocator_.picker->jobs_in_slot({ad, (*grant)->offer}) : 1;
      continue;
    }
    const auto& denial = std::get<Denial>(outcome);
    rejected_in_turn_[ad] = turn_;
    if (!turn.allowance.rank_only) allocator_.refusals[ad] = denial.refusal;  // Past the limit, the limit is the cause.
    turn.limited = turn.limited || denial.limited;
    if (denial.limited && !inputs_.policy.considers_preemption && !inputs_.policy.uses_slot_weights) return false;
  }
  return true;
}

void Turns::charge(Turn& turn, Grant& grant) {
  const Accounts& accounts = allocator_.accounts;
  allocator_.set_budget(
      grant, grant.group ? std::optional(turn.terms.quota - accounts.group_usage(*grant.group)) : std::nullopt);
  turn.allowance.used.all += grant.weight;
  if (accounts.holder_of(grant.offer) == kNobody) turn.allowance.used.free += grant.weight;
  turn.pie -= grant.weight;
  allocator_.charge(grant);
}

}  // namespace updraft::cycle
