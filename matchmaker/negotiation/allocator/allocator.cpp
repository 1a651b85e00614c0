#include "matchmaker/negotiation/allocator/allocator.hpp"

namespace updraft::negotiation {

Allocator::Allocator(const Inputs& of_partition, Progress& so_far, const plan::Engine& workforce)
    : inputs(of_partition), progress(so_far), engine(workforce), refusals(inputs.demand.ads.size()) {
  engine.workers.run(
      {[&] { picker = std::make_unique<SlotPicker>(inputs, accounts, ads, progress.concurrency, engine); },
       [&] { leftovers = std::make_unique<Leftovers>(inputs, progress.left, progress.matched, engine); }});
}

std::variant<Match*, Denial> Allocator::try_match(SubmitterId submitter, std::uint32_t request,
                                                  const Allowance& allowance, std::optional<policy::GroupId> group) {
  std::variant<Choice, Denial> outcome = picker->pick(inputs.ad_of(submitter, request), allowance);
  const auto* choice = std::get_if<Choice>(&outcome);
  if (choice == nullptr) return std::get<Denial>(std::move(outcome));
  --progress.left[submitter][request];
  return &matches.emplace_back(Match{submitter, request, choice->candidate, choice->weight, choice->cores, group});
}

void Allocator::charge(const Match& match) {
  accounts.transfer(match.candidate, match.submitter, match.weight);
  refusals[inputs.ad_of(match.submitter, match.request)].reset();
}

}  // namespace updraft::negotiation
