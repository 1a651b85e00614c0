#include "matchmaker/cycle/turns.hpp"

namespace updraft::cycle {

Turns::Turns(const Inputs& inputs, Accounts& accounts, SlotPicker& picker)
    : inputs_(inputs),
      accounts_(accounts),
      picker_(picker),
      refusals_(inputs.demand.ads.size()),
      rejected_in_turn_(inputs.demand.ads.size()) {
  for (const snapshot::Submitter& submitter : inputs.demand.submitters) {
    std::vector<std::uint32_t>& left = jobs_left_.emplace_back();
    for (const snapshot::Request& request : submitter.requests) left.push_back(request.count);
  }
}

bool Turns::take(AccountId submitter, const TurnTerms& terms, double& pie) {
  const std::vector<snapshot::Request>& requests = inputs_.demand.submitters[submitter].requests;
  const bool limit_ends_turn = !inputs_.policy.considers_preemption && !inputs_.policy.uses_slot_weights;
  ++turn_;
  picker_.start_turn(submitter, terms.group);
  Allowance allowance{.limits = terms.limits};
  bool limited = false;
  for (std::uint32_t next = 0;;) {
    allowance.rank_only = allowance.used.all >= terms.limits.all;
    if (allowance.rank_only && !(terms.lenient && picker_.any_held_offer())) return true;
    if (allowance.used.all >= terms.room) return true;
    while (next < requests.size() &&
           (jobs_left_[submitter][next] == 0 || rejected_in_turn_[requests[next].ad] == turn_))
      ++next;
    if (next == requests.size()) return allowance.rank_only || limited;

    const std::uint32_t ad = requests[next].ad;
    const std::variant<Choice, Denial> outcome = picker_.pick(ad, allowance);
    if (const Choice* choice = std::get_if<Choice>(&outcome)) {
      allowance.used.all += choice->weight;
      if (accounts_.holder_of(choice->offer) == kNobody) allowance.used.free += choice->weight;
      pie -= choice->weight;
      grant(submitter, next, *choice);
      continue;
    }
    const Denial& denial = std::get<Denial>(outcome);
    rejected_in_turn_[ad] = turn_;
    if (!allowance.rank_only) refusals_[ad] = denial.refusal;  // Past the limit, the limit is the cause.
    limited = limited || denial.limited;
    if (denial.limited && limit_ends_turn) return true;
  }
}

void Turns::grant(AccountId submitter, std::uint32_t request, const Choice& choice) {
  accounts_.transfer(choice.offer, submitter, choice.weight);
  --jobs_left_[submitter][request];
  refusals_[inputs_.demand.submitters[submitter].requests[request].ad].reset();
  grants_.push_back({submitter, request, choice.offer, choice.weight, choice.cores});
}

}  // namespace updraft::cycle
