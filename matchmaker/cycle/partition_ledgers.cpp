#include "matchmaker/cycle/partition_ledgers.hpp"

#include <algorithm>

#include "matchmaker/cycle/pieces.hpp"

namespace updraft::cycle {

void advance_ledgers(shares::Ledgers& ledgers, const snapshot::Pool& pool, const policy::Policy& policy,
                     std::int64_t now) {
  // One that is configured no longer keeps its history, in case it comes back, but nobody holds anything in it.
  for (auto& [name, ledger] : ledgers) {
    if (std::ranges::count(policy.partitions, name, &policy::Partition::name) > 0) continue;
    for (auto& [account, usage] : ledger.accounts) usage.in_use = {};
    ledger.standings.clear();
  }
  for (std::size_t index = 0; index < policy.partitions.size(); ++index) {
    const policy::Partition& partition = policy.partitions[index];
    advance(ledgers[partition.name], pool.partitions[index].holdings, now, partition.rules, policy.half_life);
  }
}

void charge_grants(shares::Ledgers& ledgers, const Inputs& inputs, std::span<const Grant> grants) {
  if (inputs.policy.partitions.empty()) return;
  for (const Grant& grant : grants) {
    shares::Ledger& ledger = ledgers[inputs.policy.partitions[inputs.pool.offers[grant.offer].partition].name];
    const std::uint32_t ad = inputs.demand.submitters[grant.submitter].requests[grant.request].ad;
    ledger.accounts[inputs.demand.accounts[ad]].in_use.weight += expected_weight(inputs, grant);
  }
}

void keep_standings(shares::Ledgers& ledgers, const policy::Policy& policy, const Decisions& decisions) {
  for (std::size_t index = 0; index < policy.partitions.size(); ++index) {
    ledgers[policy.partitions[index].name].standings = decisions.partitions[index];
  }
}

}  // namespace updraft::cycle
