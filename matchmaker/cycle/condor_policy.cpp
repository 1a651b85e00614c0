#include "matchmaker/cycle/condor_policy.hpp"

#include "matchmaker/cycle/group_rounds.hpp"

namespace updraft::cycle {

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
    std::vector<Entrant> everybody = all_entrants(inputs.demand);
    fair_share.serve(everybody, Share());
  }
  outcome.entitlements = fair_share.entitlements();
  allocator.leftovers->fill(allocator.engine.workers, allocator.grants);
  if (!claimants) return outcome;
  for (Grant grant : allocator.grants) {
    grant.weight = expected_weight(inputs, grant);
    claimants->credit(inputs, grant);
  }
  outcome.standings = claimants->standings(inputs, partition_, allocator.progress.left, allocator.engine);
  return outcome;
}

}  // namespace updraft::cycle
