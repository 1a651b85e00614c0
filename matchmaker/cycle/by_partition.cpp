#include "matchmaker/cycle/by_partition.hpp"

#include <algorithm>

#include "kernels/decay.hpp"
#include "matchmaker/shares/tree.hpp"

namespace updraft::cycle {
namespace {

using Weights = std::map<std::string, double>;

double weight_in(const std::map<std::string, accounting::Usage>& usage, const std::string& name) {
  const auto found = usage.find(name);
  return found != usage.end() ? found->second.weight : 0;
}

double weight_in(const Weights& weights, const std::string& name) {
  return weights.contains(name) ? weights.at(name) : 0;
}

/// The partition where a job came nearest to a slot knows best why it did not get one.
int nearness_of(const Refusal& refusal) {
  if (refusal.is_certain) return 3;
  return refusal.cause == Cause::kNoMatch ? 0 : refusal.cause == Cause::kPreemptionRequirements ? 1 : 2;
}

/// With the partition's own priorities, and with ceilings and floors less what each submitter has elsewhere.
accounting::Ledger ledger_within(const Inputs& inputs, const snapshot::Pool& part, const shares::Ledger& of_partition,
                                 const Weights& granted) {
  const Weights real = shares::real_priorities(of_partition);
  accounting::Ledger ledger;
  const auto add = [&](const std::string& name) {
    accounting::Standing standing = standing_of(inputs, name);
    standing.priority = standing.factor * (real.contains(name) ? real.at(name) : kernels::kBestRealPriority);
    const double elsewhere =
        weight_in(inputs.pool.usage, name) - weight_in(part.usage, name) + weight_in(granted, name);
    const double awaited = weight_in(inputs.pool.awaited, name) - weight_in(part.awaited, name);
    if (standing.ceiling) standing.ceiling = std::max(0.0, *standing.ceiling - elsewhere - awaited);
    standing.floor = std::max(0.0, standing.floor - elsewhere);
    ledger.emplace(name, standing);
  };
  for (const snapshot::Submitter& submitter : inputs.demand.submitters) add(submitter.name);
  for (const auto& [name, usage] : part.usage) add(name);
  return ledger;
}

}  // namespace

Served serve_partitions(const Inputs& inputs, Progress& progress, const plan::Engine& engine,
                        const std::function<void()>& on_planned,
                        std::vector<std::vector<shares::Standing>>& standings) {
  static const shares::Ledger kEmpty;

  Served all{{}, std::vector<Refusal>(inputs.demand.ads.size())};
  for (std::size_t index = 0; index < inputs.policy.partitions.size(); ++index) {
    const policy::Partition& partition = inputs.policy.partitions[index];
    const snapshot::PoolPartition& part = inputs.pool.partitions[index];
    const bool has_ledger = inputs.partition_ledgers != nullptr && inputs.partition_ledgers->contains(partition.name);
    const PartitionInputs own{partition.rules, has_ledger ? inputs.partition_ledgers->at(partition.name) : kEmpty,
                              part.holdings};
    const accounting::Ledger ledger = ledger_within(inputs, part.pool, own.ledger, progress.granted);
    Served served = serve_pool(
        {part.pool, inputs.demand, inputs.policy, ledger, inputs.world, nullptr, inputs.detail, inputs.watched}, &own,
        progress, engine, [&] {
          if (index == 0) on_planned();
        });
    for (const std::uint32_t offer : served.usable_by_watched) all.usable_by_watched.push_back(part.offers[offer]);
    for (Grant& grant : served.grants) {
      progress.granted[inputs.demand.submitters[grant.submitter].name] += grant.weight;
      grant.offer = part.offers[grant.offer];
      all.grants.push_back(std::move(grant));
    }

    for (std::size_t ad = 0; ad < served.refusals.size(); ++ad) {
      if (nearness_of(served.refusals[ad]) > nearness_of(all.refusals[ad])) all.refusals[ad] = served.refusals[ad];
    }
    all.reference_pairs += served.reference_pairs;
    standings.push_back(part.pool.slots > 0 ? std::move(served.standings) : std::vector<shares::Standing>());
  }
  return all;
}

}  // namespace updraft::cycle
