#include "matchmaker/cycle/claimants.hpp"

#include <algorithm>

#include "matchmaker/cycle/grant_sizes.hpp"
#include "matchmaker/shares/standings.hpp"
#include "matchmaker/snapshot/emptied_slots.hpp"

namespace updraft::cycle {
namespace {

using kernels::SlotSet;
using shares::Gap;

double weight_of(const SlotSet& offers, const snapshot::Pool& pool) {
  double weight = 0;
  offers.for_each<OfferId>([&](OfferId offer) { weight += pool.offers[offer].weight; });
  return weight;
}

/// Of the demand's `ads`, those that some partitionable slot would take without its running jobs.
std::vector<std::uint32_t> fitting_when_drained(const Inputs& inputs, std::vector<std::uint32_t> ads,
                                                const plan::Engine& engine) {
  if (ads.empty()) return ads;
  const ads::AdList slots = snapshot::drained(inputs.pool.all_ads);
  if (slots.empty()) return {};
  const ads::AdList jobs = inputs.demand.ads.select(ads);
  plan::Matrix matrix({jobs, slots, inputs.world}, {{plan::requirements()}, {}}, engine);
  std::vector<std::uint32_t> fitting;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    if (!matrix.passing(plan::Matrix::kMatches, job, matrix.all_slots()).empty()) fitting.push_back(ads[job]);
  }
  return fitting;
}

Gap gap_for(Cause limit) {
  return limit == Cause::kCeiling ? Gap::kCeiling : limit == Cause::kCap ? Gap::kCap : Gap::kConcurrencyLimit;
}

struct Prospects {
  bool has_free_offer;
  bool has_held_offer;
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
  const SlotSet none = SlotSet::none(inputs.pool.offers.size());
  for_each_waiting(inputs.demand, left, [&](SubmitterId id, std::uint32_t index, const snapshot::Request& request) {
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
    if (prospects->has_free_offer) claimant.requests.push_back(index);
    claimant.has_room_later = claimant.has_room_later || prospects->has_free_offer || prospects->has_held_offer;
  });
  SlotSet usable = none;
  for (const auto& [claimant, offers] : reaches) {
    all[claimant].reach = weight_of(offers, inputs.pool);
    usable |= offers;
  }
  capacity += weight_of(usable, inputs.pool);
}

void Claimants::credit(const Inputs& inputs, const Grant& grant) {
  const std::vector<snapshot::Request>& requests = inputs.demand.submitters[grant.submitter].requests;
  const std::uint32_t own = of_ad[requests[grant.request].ad];
  double rest = grant.weight;
  for (const std::uint32_t request : grant.also_starts) {
    if (of_ad[requests[request].ad] == own || requests[request].bar != snapshot::Bar::kNone) continue;
    const double part = piece_of(inputs, grant, request).weight;
    all[of_ad[requests[request].ad]].held += part;
    rest -= part;
  }
  all[own].held += rest;
}

std::vector<shares::Standing> Claimants::standings(const Inputs& inputs, const PartitionInputs& partition,
                                                   const JobsLeft& left, const plan::Engine& engine) const {
  // Without preemption the claimed slots are not tested, so a partition that is full may have room for anybody.
  const bool is_blind = !inputs.policy.considers_preemption &&
                        std::ranges::none_of(inputs.pool.offers, std::identity(), &snapshot::Offer::cores);
  std::vector<const shares::Account*> accounts;
  std::vector<shares::Position> positions;
  for (const Claimant& claimant : all) {
    accounts.push_back(claimant.account);
    positions.push_back({claimant.held});
  }
  for_each_waiting(inputs.demand, left, [&](SubmitterId, std::uint32_t, const snapshot::Request& request) {
    const Claimant& claimant = all[of_ad[request.ad]];
    const bool may_wait = claimant.has_room_later || (is_blind && !partition.holdings.empty()) ||
                          (claimant.held > 0 && !inputs.policy.considers_preemption);
    positions[of_ad[request.ad]].obstacle = claimant.limit ? gap_for(*claimant.limit)
                                            : may_wait     ? Gap::kNone
                                                           : Gap::kJobsFitNothing;
  });
  std::vector<std::uint32_t> stuck;
  for_each_waiting(inputs.demand, left, [&](SubmitterId, std::uint32_t, const snapshot::Request& request) {
    if (positions[of_ad[request.ad]].obstacle == Gap::kJobsFitNothing) stuck.push_back(request.ad);
  });
  for (const std::uint32_t ad : fitting_when_drained(inputs, std::move(stuck), engine))
    positions[of_ad[ad]].obstacle = Gap::kNone;
  return standings_of(tree_for(inputs, partition, accounts), positions, inputs.pool.weight);
}

shares::Tree tree_for(const Inputs& inputs, const PartitionInputs& partition,
                      std::span<const shares::Account* const> accounts) {
  return grow_tree(partition.rules, partition.ledger, accounts,
                   [&](const std::string& name) { return standing_of(inputs, name).factor; });
}

}  // namespace updraft::cycle
