#include "matchmaker/snapshot/observations.hpp"

namespace updraft::snapshot {

std::vector<accounting::Observation> observe(const std::map<std::string, accounting::Usage>& in_use,
                                             const Demand& demand, const policy::GroupTree& groups) {
  std::vector<accounting::Observation> seen;
  seen.reserve(groups.size() + in_use.size() + demand.submitters.size());
  for (policy::GroupId group = 0; group < groups.size(); ++group) seen.push_back({groups[group].name, true});
  for (const auto& [name, usage] : in_use) {
    policy::GroupId group = groups.group_of(name);
    seen[group].in_use.slots += usage.slots;
    seen[group].in_use.weight += usage.weight;
    for (; group != policy::kRootGroup; group = groups[group].parent) seen[group].subtree_in_use += usage.weight;
    seen.push_back({name, false, usage});
  }
  for (const Submitter& submitter : demand.submitters) {
    if (!in_use.contains(submitter.name)) seen.push_back({submitter.name});
  }
  return seen;
}

}  // namespace updraft::snapshot
