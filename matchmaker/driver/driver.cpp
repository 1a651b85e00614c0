#include "matchmaker/driver/driver.hpp"

#include "matchmaker/accounting/accountant.hpp"
#include "matchmaker/negotiation/quick_round.hpp"

namespace updraft::driver {
namespace {

/// What the accountant learns: each group, and each submitter that has jobs or holds slots.
std::vector<accounting::Observation> observe(const std::map<std::string, accounting::Usage>& in_use,
                                             const pool::Demand& demand, const policy::GroupTree& groups) {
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
  for (const pool::Submitter& submitter : demand.submitters) {
    if (!in_use.contains(submitter.name)) seen.push_back({submitter.name});
  }
  return seen;
}

void advance_partitions(shares::UsageHistories& histories, const InUse& in_use, const policy::Policy& policy,
                        std::int64_t now) {
  // A partition that has left the configuration keeps its history, in case it comes back. Nobody holds slots in it.
  for (auto& [name, history] : histories) {
    if (std::ranges::count(policy.partitions, name, &policy::Partition::name) > 0) continue;
    for (auto& [account, usage] : history.accounts) usage.in_use = {};
    history.node_shares.clear();
  }
  for (std::size_t index = 0; const policy::Partition& partition : policy.partitions)
    advance(histories[partition.name], in_use.by_partition[index++], now, partition.rules, policy.half_life);
}

}  // namespace

InUse in_use_in(const pool::Pool& pool) {
  return {pool.usage, base::mapped(pool.partitions, &pool::PoolPartition::holdings)};
}

void charge(AccountStore& store, const InUse& in_use, const pool::Demand& demand, const policy::Policy& policy,
            classad::Epoch now, kernels::Backend& backend) {
  const auto time = static_cast<std::int64_t>(now);
  store.edit([&](accounting::Records& records) {
    std::vector<accounting::Change> ended = lapse_leases(records, time);
    if (!store.is_listing) {
      advance(records, observe(in_use.by_submitter, demand, policy.groups), time, policy.half_life,
              policy.factor_function(), backend);
    }
    return ended;
  });
  advance_partitions(store.histories, in_use, policy, time);
}

namespace {

std::unique_ptr<accounting::SubmitterPriorities> present_priorities(const Source& source, AccountStore& store,
                                                                    kernels::Backend& backend) {
  charge(store, in_use_in(source.pool), source.demand, source.policy, source.globals.now, backend);
  auto priorities = std::make_unique<accounting::SubmitterPriorities>();
  store.edit([&](const accounting::Records& records) {
    *priorities = priorities_of(records);
    return std::vector<accounting::Change>();
  });
  return priorities;
}

}  // namespace

Outcome plan_quick_round(const Source& source, AccountStore& store, const plan::Engine& engine) {
  auto priorities = present_priorities(source, store, engine.backend);
  const negotiation::Inputs inputs{source.pool, source.demand,  source.policy,
                                   *priorities, source.globals, &store.histories};
  return {std::move(priorities), inputs, negotiate_quick_round(inputs, engine)};
}

Outcome run_cycle(const Source& source, AccountStore& store, const plan::Engine& engine, const Options& options) {
  const auto& [pool, demand, policy, globals] = source;
  auto priorities = present_priorities(source, store, engine.backend);
  options.on_end_of(Phase::kAccounting);

  const negotiation::Inputs inputs{pool,    demand,           policy,         *priorities,
                                   globals, &store.histories, options.detail, options.watched};
  negotiation::Decisions decisions = negotiation::negotiate(inputs, engine, [&] { options.on_end_of(Phase::kPlan); });
  options.on_end_of(Phase::kNegotiation);

  if (const std::optional<InUse> after = options.sink ? options.sink(inputs, decisions) : std::nullopt)
    charge(store, *after, demand, policy, globals.now, engine.backend);
  for (std::size_t index = 0; const policy::Partition& partition : policy.partitions)
    store.histories[partition.name].node_shares = decisions.partitions[index++];
  store.commit();
  return {std::move(priorities), inputs, std::move(decisions)};
}

}  // namespace updraft::driver
