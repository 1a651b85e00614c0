#include "matchmaker/negotiation/condor/condor_policy.hpp"

#include "matchmaker/negotiation/condor/group_rounds.hpp"

namespace updraft::negotiation {

ShareOutcome CondorPolicy::serve(Allocator& allocator) const {
  const Inputs& inputs = allocator.inputs;
  std::optional<Claimants> claimants;
  if (partition_.has_tree && inputs.wants_reasons())
    claimants.emplace(inputs, partition_, allocator.progress.left, allocator.accounts, allocator.picker.get());
  ShareOutcome outcome;
  Turns turns(allocator);
  FairShare fair_share(inputs, allocator.accounts, turns);
  if (inputs.policy.groups.has_named_groups()) {
    outcome.group_limits = serve_groups(inputs, allocator.quotas, allocator.accounts, fair_share);
  } else {
    std::vector<SubmitterEntry> everybody = all_entries(inputs.demand);
    fair_share.serve(everybody, Share());
  }
  outcome.entitlements = fair_share.entitlements();
  allocator.leftovers->fill(allocator.engine.workers, allocator.matches);
  if (!claimants) return outcome;
  for (Match match : allocator.matches) {
    match.weight = expected_weight(inputs, match);
    claimants->credit(inputs, match);
  }
  outcome.node_shares = claimants->node_shares(inputs, partition_, allocator.progress.left, allocator.engine);
  return outcome;
}

}  // namespace updraft::negotiation
