#include "matchmaker/pool/jobs/autoclustering.hpp"

#include <algorithm>

#include "matchmaker/pool/owners.hpp"
#include "matchmaker/pool/questions.hpp"

namespace updraft::pool {
namespace {

plan::Significance significance_for(const Pool& pool, const policy::Policy& policy) {
  plan::Significance significance{policy.added_significant, policy.removed_significant};
  significance.keeps_dead_branches = std::ranges::any_of(pool.candidates, &CandidateSlot::has_consumption_policy);
  for (const Resource& resource : pool.resources) {
    significance.added.emplace_back(resource.request.spelling());
    significance.added.emplace_back(resource.require.spelling());
    if (significance.keeps_dead_branches) significance.added.emplace_back(resource.consumption.spelling());
  }
  if (!policy.partitions.empty())
    significance.added.insert(significance.added.end(), kOwnerAttributesOfJobs.begin(), kOwnerAttributesOfJobs.end());
  if (policy.depth_first) significance.added.insert(significance.added.end(), {"RequestCpus", "RequestMemory"});
  return significance;
}

/// What the cycle will add, or take off a slot, is not known yet. So no branch that reads it may count as dead.
ads::AdList with_moving(ads::AdList list, std::span<const classad::Name> names) {
  for (const classad::Name& name : names) list.add_moving(name, std::vector<ads::Code>(list.size(), 1));
  return list;
}

}  // namespace

Autoclustering::Autoclustering(ads::AdList idle, const Pool& pool, const policy::Policy& policy,
                               classad::EvalGlobals globals)
    : significance_(significance_for(pool, policy)),
      questions_(cycle_questions(pool, policy)),
      idle_(with_moving(std::move(idle), attribute::kOfJobs)),
      // Where slots are carved, the bounds of a request decide their order. HTCondor draws those from all slots.
      candidates_(with_moving(
          with_moving_resources((significance_.keeps_dead_branches ? pool.all_ads : pool.ads).copy(), pool.resources),
          attribute::kOfSlots)),
      globals_(globals) {}

}  // namespace updraft::pool
