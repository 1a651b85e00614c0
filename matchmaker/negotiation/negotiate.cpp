#include "matchmaker/negotiation/negotiate.hpp"

#include <algorithm>
#include <utility>

#include "kernels/decay.hpp"
#include "matchmaker/negotiation/allocator/reasons.hpp"
#include "matchmaker/negotiation/condor/condor_policy.hpp"
#include "matchmaker/negotiation/outcomes.hpp"
#include "matchmaker/negotiation/tree/tree_policy.hpp"

namespace updraft::negotiation {
namespace {

using Weights = std::map<std::string, double>;

/// Zero for a name that is missing.
template <class Amount>
Amount amount_in(const std::map<std::string, Amount>& amounts, const std::string& name) {
  return amounts.contains(name) ? amounts.at(name) : Amount();
}

/// The partition where a job came nearest to a slot knows best why it did not get one.
int nearness_of(const Refusal& refusal) {
  if (refusal.is_certain) return 3;
  return refusal.cause == Cause::kNoMatch ? 0 : refusal.cause == Cause::kPreemptionRequirements ? 1 : 2;
}

/// With the partition's own priorities, and with ceilings and floors less what each submitter has elsewhere.
accounting::SubmitterPriorities priorities_within(const Inputs& inputs, const pool::Pool& part,
                                                  const shares::UsageHistory& of_partition, const Weights& matched) {
  const Weights real = shares::real_priorities(of_partition);
  accounting::SubmitterPriorities priorities;
  const auto add = [&](const std::string& name) {
    accounting::SubmitterPriority record = priority_record_of(inputs, name);
    record.priority = record.factor * (real.contains(name) ? real.at(name) : kernels::kBestRealPriority);
    const double elsewhere =
        amount_in(inputs.pool.usage, name).weight - amount_in(part.usage, name).weight + amount_in(matched, name);
    const double preempting = amount_in(inputs.pool.preempting, name) - amount_in(part.preempting, name);
    if (record.ceiling) record.ceiling = std::max(0.0, *record.ceiling - elsewhere - preempting);
    record.floor = std::max(0.0, record.floor - elsewhere);
    priorities.emplace(name, record);
  };
  for (const pool::Submitter& submitter : inputs.demand.submitters) add(submitter.name);
  for (const auto& [name, usage] : part.usage) add(name);
  return priorities;
}

std::unique_ptr<SharePolicy> policy_for(const PartitionInputs& partition) {
  if (std::holds_alternative<shares::CondorRules>(partition.rules)) return std::make_unique<CondorPolicy>();
  return std::make_unique<TreePolicy>();
}

/// Serves the partitions in their order, each as a pool of its own. Jobs, ceilings, floors and concurrency limits are
/// common to all. A pool without partitions is one partition under HTCondor's rules.
class Negotiation {
 public:
  Negotiation(const Inputs& inputs, const plan::Engine& engine, std::function<void()> on_planned)
      : inputs_(inputs), engine_(engine), on_planned_(std::move(on_planned)) {}

  Decisions run() {
    if (inputs_.policy.partitions.empty()) serve(inputs_, {shares::CondorRules(), {}, {}, false}, {});
    for (std::size_t index = 0; index < inputs_.policy.partitions.size(); ++index) serve_partition(index);
    if (!inputs_.wants_reasons()) return std::move(decisions_);
    decisions_.concurrency = std::move(progress_.concurrency);
    record_outcomes(inputs_, progress_.left, refusals_, decisions_);
    for (const auto& [id, entitlement] : entitlements_) decisions_.submitters[id].entitlement = entitlement;
    return std::move(decisions_);
  }

 private:
  void serve_partition(std::size_t index) {
    static const shares::UsageHistory kEmpty;
    const policy::Partition& partition = inputs_.policy.partitions[index];
    const pool::PoolPartition& part = inputs_.pool.partitions[index];
    const shares::UsageHistories* histories = inputs_.histories;
    const shares::UsageHistory& used =
        histories != nullptr && histories->contains(partition.name) ? histories->at(partition.name) : kEmpty;
    const accounting::SubmitterPriorities priorities = priorities_within(inputs_, part.pool, used, progress_.matched);
    ShareOutcome outcome = serve({part.pool, inputs_.demand, inputs_.policy, priorities, inputs_.globals, nullptr,
                                  inputs_.detail, inputs_.watched},
                                 {partition.rules, used, part.holdings, true}, part.candidates);
    decisions_.partitions.push_back(part.pool.slots > 0 ? std::move(outcome.node_shares)
                                                        : std::vector<shares::NodeShare>());
  }

  /// `in_pool` gives each of the partition's candidates its index in the whole pool. It is empty if they are the same.
  ShareOutcome serve(const Inputs& inputs, const PartitionInputs& partition, std::span<const CandidateId> in_pool) {
    std::optional<Allocator> allocator;
    if (!inputs.pool.candidates.empty() && !inputs.demand.ads.empty()) allocator.emplace(inputs, progress_, engine_);
    std::exchange(on_planned_, [] {})();
    if (!allocator) {
      if (!partition.has_tree || !inputs.wants_reasons()) return {};
      const Claimants claimants(inputs, partition, progress_.left, Accounts(inputs), nullptr);
      return {.node_shares = claimants.node_shares(inputs, partition, progress_.left, engine_)};
    }
    const auto whole = [&](CandidateId candidate) { return in_pool.empty() ? candidate : in_pool[candidate]; };
    const std::unique_ptr<SharePolicy> policy = policy_for(partition);
    if (const std::optional<Watched>& watched = inputs.watched) {
      std::ranges::transform(allocator->picker->usable_by(*watched, policy->preempts_by_priority()),
                             std::back_inserter(decisions_.usable_by_watched), whole);
    }
    ShareOutcome outcome = policy->serve(*allocator, partition);
    if (!partition.has_tree) entitlements_ = std::move(outcome.entitlements);
    if (inputs.wants_reasons()) keep_nearest(find_reasons(*allocator, outcome.group_limits));
    decisions_.reference_pairs += allocator->picker->reference_pairs();
    for (Match& match : allocator->matches) {
      if (partition.has_tree) progress_.matched[inputs.demand.submitters[match.submitter].name] += match.weight;
      match.candidate = whole(match.candidate);
      decisions_.matches.push_back(std::move(match));
    }
    return outcome;
  }

  void keep_nearest(std::vector<Refusal> refusals) {
    for (std::size_t ad = 0; ad < refusals.size(); ++ad) {
      if (nearness_of(refusals[ad]) > nearness_of(refusals_[ad])) refusals_[ad] = std::move(refusals[ad]);
    }
  }

  const Inputs& inputs_;
  const plan::Engine& engine_;
  std::function<void()> on_planned_;
  Progress progress_{all_jobs(inputs_.demand), inputs_.pool.concurrency};
  std::vector<Refusal> refusals_ = std::vector<Refusal>(inputs_.demand.ads.size());  // By ad.
  std::map<SubmitterId, Entitlement> entitlements_;
  Decisions decisions_;
};

}  // namespace

Decisions negotiate(const Inputs& inputs, const plan::Engine& engine, const std::function<void()>& on_planned) {
  return Negotiation(inputs, engine, on_planned).run();
}

}  // namespace updraft::negotiation
