#include "matchmaker/negotiation/allocator/claimants.hpp"

#include <algorithm>

#include "matchmaker/pool/slots/emptied_slots.hpp"
#include "matchmaker/shares/node_shares.hpp"

namespace updraft::negotiation {
namespace {

using kernels::SlotSet;
using shares::Gap;

double weight_of(const SlotSet& candidates, const pool::Pool& pool) {
  double weight = 0;
  candidates.for_each<CandidateId>([&](CandidateId candidate) { weight += pool.candidates[candidate].weight; });
  return weight;
}

/// Of the demand's `ads`, those that some partitionable slot would take without its running jobs.
std::vector<std::uint32_t> fitting_when_drained(const Inputs& inputs, std::vector<std::uint32_t> ads,
                                                const plan::Engine& engine) {
  if (ads.empty()) return ads;
  const ads::AdList slots = pool::as_whole_machines(plan::select_where(inputs.pool.all_ads, "PartitionableSlot"));
  if (slots.empty()) return {};
  const ads::AdList jobs = inputs.demand.ads.select(ads);
  plan::Matrix matrix({jobs, slots, inputs.globals}, {{plan::requirements()}, {}}, engine);
  std::vector<std::uint32_t> fitting;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    if (matrix.any_passing(plan::Matrix::kMatches, job, matrix.all_slots())) fitting.push_back(ads[job]);
  }
  return fitting;
}

Gap gap_for(Cause limit) {
  return limit == Cause::kCeiling ? Gap::kCeiling : limit == Cause::kCap ? Gap::kCap : Gap::kConcurrencyLimit;
}

struct Prospects {
  bool has_free_candidate;
  bool has_held_candidate;
};

}  // namespace

Claimants::Claimants(const Inputs& inputs, const PartitionInputs& partition, const JobsLeft& left,
                     const Accounts& accounts, SlotPicker* picker)
    : of_ad(inputs.demand.ads.size()) {
  const auto precedes = [](const shares::Account* one, const shares::Account* other) { return *one < *other; };
  std::map<const shares::Account*, std::uint32_t, decltype(precedes)> numbers;
  const auto number_of = [&](const shares::Account& account) {
    const auto [entry, added] = numbers.try_emplace(&account, all.size());
    if (added) all.push_back({&account});
    return entry->second;
  };
  for (const auto& [account, amount] : partition.holdings) {
    all[number_of(account)].held = amount.weight;
    capacity += amount.weight;
  }
  std::vector<std::optional<Prospects>> known(of_ad.size());
  std::map<std::uint32_t, SlotSet> reaches;
  const SlotSet none = SlotSet::none(inputs.pool.candidates.size());
  for_each_waiting(inputs.demand, left, [&](SubmitterId id, std::uint32_t index, const pool::Request& request) {
    std::optional<Prospects>& prospects = known[request.ad];
    if (!prospects) of_ad[request.ad] = number_of(inputs.demand.accounts[request.ad]);
    Claimant& claimant = all[of_ad[request.ad]];
    claimant.submitter = id;
    if (accounts[id].below_ceiling() <= 0) claimant.limit = Cause::kCeiling;
    if (picker == nullptr || claimant.limit == Cause::kCeiling) return;
    if (!prospects) {
      const SlotPicker::Prospects found = picker->prospects_of(id, request.ad);
      prospects = {!found.free.empty(), found.has_held};
      reaches.try_emplace(of_ad[request.ad], none).first->second |= found.free;
      if (found.limit) claimant.limit = Cause::kConcurrencyLimit;
    }
    if (prospects->has_free_candidate) claimant.requests.push_back(index);
    claimant.has_room_later = claimant.has_room_later || prospects->has_free_candidate || prospects->has_held_candidate;
  });
  SlotSet usable = none;
  for (const auto& [claimant, candidates] : reaches) {
    all[claimant].reach = weight_of(candidates, inputs.pool);
    usable |= candidates;
  }
  capacity += weight_of(usable, inputs.pool);
}

void Claimants::credit(const Inputs& inputs, const Match& match) {
  const std::vector<pool::Request>& requests = inputs.demand.submitters[match.submitter].requests;
  const std::uint32_t own = of_ad[requests[match.request].ad];
  double rest = match.weight;
  for (const std::uint32_t request : match.also_starts) {
    if (of_ad[requests[request].ad] == own || requests[request].exclusion != pool::Exclusion::kNone) continue;
    const double part = dynamic_size_of(inputs, match, request).weight;
    all[of_ad[requests[request].ad]].held += part;
    rest -= part;
  }
  all[own].held += rest;
}

std::vector<shares::NodeShare> Claimants::node_shares(const Inputs& inputs, const PartitionInputs& partition,
                                                      const JobsLeft& left, const plan::Engine& engine) const {
  // Without preemption the claimed slots are not tested, so a partition that is full may have room for anybody.
  const bool is_blind = !inputs.policy.considers_preemption &&
                        std::ranges::none_of(inputs.pool.candidates, std::identity(), &pool::CandidateSlot::cores);
  auto positions = base::mapped(all, [](const Claimant& claimant) { return shares::Position{claimant.held}; });
  for_each_waiting(inputs.demand, left, [&](SubmitterId, std::uint32_t, const pool::Request& request) {
    const Claimant& claimant = all[of_ad[request.ad]];
    const bool may_wait = claimant.has_room_later || (is_blind && !partition.holdings.empty()) ||
                          (claimant.held > 0 && !inputs.policy.considers_preemption);
    positions[of_ad[request.ad]].obstacle = claimant.limit ? gap_for(*claimant.limit)
                                            : may_wait     ? Gap::kNone
                                                           : Gap::kJobsFitNothing;
  });
  std::vector<std::uint32_t> stuck;
  for_each_waiting(inputs.demand, left, [&](SubmitterId, std::uint32_t, const pool::Request& request) {
    if (positions[of_ad[request.ad]].obstacle == Gap::kJobsFitNothing) stuck.push_back(request.ad);
  });
  for (const std::uint32_t ad : fitting_when_drained(inputs, std::move(stuck), engine))
    positions[of_ad[ad]].obstacle = Gap::kNone;
  return node_shares_of(tree_for(inputs, partition, base::mapped(all, &Claimant::account)), positions,
                        inputs.pool.weight);
}

shares::Tree tree_for(const Inputs& inputs, const PartitionInputs& partition,
                      std::span<const shares::Account* const> accounts) {
  return grow_tree(partition.rules, partition.history, accounts,
                   [&](const std::string& name) { return priority_record_of(inputs, name).factor; });
}

}  // namespace updraft::negotiation
