#include "matchmaker/negotiation/allocator/turns.hpp"

namespace updraft::negotiation {

std::vector<SubmitterEntry> all_entries(const pool::Demand& demand) {
  std::vector<SubmitterEntry> entries;
  for (SubmitterId id{}; id < demand.submitters.size(); ++id) {
    for (const pool::SubmitterAtSchedd& at_schedd : demand.submitters[id].at_schedds)
      entries.push_back({id, at_schedd});
  }
  return entries;
}

struct Turns::Turn {
  SubmitterId submitter;
  const TurnTerms& terms;
  double& pie;
  Allowance allowance{.limits = terms.limits};
  bool limited = false;
};

bool Turns::take(const SubmitterEntry& entry, const TurnTerms& terms, double& pie) {
  const std::vector<pool::Request>& requests = inputs_.demand.submitters[entry.account].requests;
  ++turn_;
  allocator_.picker->start_turn(entry.account, terms.group);
  Turn turn{entry.account, terms, pie};
  for (std::uint32_t request = 0; request < requests.size(); ++request) {
    if (entry.covers(requests[request]) && !serve(turn, request)) return true;
  }
  return must_end(turn) || turn.allowance.rank_only || turn.limited;
}

bool Turns::must_end(Turn& turn) const {
  Allowance& allowance = turn.allowance;
  allowance.rank_only = allowance.used.all >= allowance.limits.all;
  return (allowance.rank_only && !(turn.terms.lenient && allocator_.picker->any_held_candidate())) ||
         allowance.used.all >= turn.terms.room;
}

bool Turns::serve(Turn& turn, std::uint32_t request) {
  const AutoclusterId ad = inputs_.ad_of(turn.submitter, request);
  const std::uint32_t& left = allocator_.progress.left[turn.submitter][request];
  // Depth first, a match stands for as many jobs as its slot will hold.
  for (std::int64_t unserved = left; left > 0 && unserved > 0 && rejected_in_turn_[ad] != turn_;) {
    if (must_end(turn)) return false;
    const auto outcome = allocator_.try_match(turn.submitter, request, turn.allowance, turn.terms.group);
    if (Match* const* match = std::get_if<Match*>(&outcome)) {
      charge(turn, **match);
      unserved -= inputs_.policy.depth_first ? allocator_.picker->jobs_in_slot({ad, (*match)->candidate}) : 1;
      continue;
    }
    const auto& denial = std::get<Denial>(outcome);
    rejected_in_turn_[ad] = turn_;
    if (!turn.allowance.rank_only) allocator_.refusals[ad] = denial.refusal;  // Otherwise the submitter's limit is why.
    turn.limited = turn.limited || denial.limited;
    if (denial.limited && !inputs_.policy.considers_preemption && !inputs_.policy.uses_slot_weights) return false;
  }
  return true;
}

void Turns::charge(Turn& turn, Match& match) {
  const Accounts& accounts = allocator_.accounts;
  allocator_.set_budget(
      match, match.group ? std::optional(turn.terms.quota - accounts.group_usage(*match.group)) : std::nullopt);
  turn.allowance.used.all += match.weight;
  if (accounts.holder_of(match.candidate) == kNobody) turn.allowance.used.free += match.weight;
  turn.pie -= match.weight;
  allocator_.charge(match);
}

}  // namespace updraft::negotiation
