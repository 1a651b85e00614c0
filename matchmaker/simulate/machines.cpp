#include "matchmaker/simulate/machines.hpp"

#include <algorithm>

namespace updraft::simulate {
namespace {

using cycle::Pieces;

constexpr double kMebibytesInGibibyte = 1024;

void show_amounts(ads::AdList& slots, const std::string& resource, std::span<const double> amounts,
                  std::span<const std::uint32_t> machines) {
  std::map<double, ads::Code> known;
  std::vector<classad::Value> values;
  std::vector<ads::Code> codes(machines.size());
  for (std::size_t slot = 0; slot < machines.size(); ++slot) {
    const double amount = amounts[machines[slot]];
    if (std::isnan(amount)) continue;
    const auto [entry, added] = known.try_emplace(amount, values.size() + 1);
    if (added) values.push_back(Pieces::as_value(amount));
    codes[slot] = entry->second;
  }
  slots.add(std::string_view(resource), std::move(codes), values);
}

}  // namespace

Machines::Machines(const snapshot::Pool& empty, const policy::Policy& policy, classad::World world)
    : empty_(empty), policy_(policy), is_claimed_(empty.offers.size()), by_partition_(policy.partitions.size()) {
  for (const std::string_view resource : empty.resources) {
    const plan::ValueColumn column = plan::evaluate_each(empty.ads, resource, world);
    std::ranges::transform(column.codes, std::back_inserter(amounts_.emplace_back()),
                           [&](std::uint32_t code) { return column.values[code].number_or(NAN); });
  }
  for (const snapshot::Offer& offer : empty.offers) cores_ += offer.cores;
  free_cores_ = cores_;
  for (std::uint32_t machine = 0; machine < empty.ads.size(); ++machine)
    machine_of_row_[empty.ads.row_in_table(machine)] = machine;
}

snapshot::Pool Machines::survey(classad::World world) const {
  std::vector<std::uint32_t> offered = ads::all_indices(is_claimed_.size());
  std::erase_if(offered, [&](std::uint32_t machine) { return is_claimed_[machine]; });
  ads::AdList slots = empty_.ads.select(offered);
  for (std::size_t resource = 0; resource < amounts_.size(); ++resource)
    show_amounts(slots, empty_.resources[resource], amounts_[resource], offered);
  slots.keep_added();
  snapshot::Pool pool = snapshot::survey_pool(slots, policy_, world);
  pool.concurrency = concurrency_;
  all_.add_to(pool, empty_);
  for (std::size_t index = 0; index < by_partition_.size(); ++index) {
    by_partition_[index].add_to(pool.partitions[index].pool, empty_.partitions[index].pool);
    pool.partitions[index].holdings = holdings_in(index);
  }
  return pool;
}

std::optional<Claim> Machines::claim(const cycle::Inputs& inputs, plan::Pair pair, const shares::Account& account) {
  Claim claim{machine_of_row_.at(inputs.pool.ads.row_in_table(pair.slot)), &account};
  const snapshot::Offer& offer = empty_.offers[claim.machine];
  const ads::ListedAd job = inputs.demand.ads.ad(pair.job);
  const ads::ListedAd slot = inputs.pool.ads.ad(pair.slot);
  const cycle::Inputs with_all_resources{empty_, inputs.demand, policy_, inputs.ledger, inputs.world};
  Pieces pieces(with_all_resources);
  classad::AmendedAd piece(slot);
  for (const std::uint32_t resource : offer.resources) {
    claim.amounts.push_back(pieces.taken(offer, resource, job, slot));
    if (claim.amounts.back() > amounts_[resource][claim.machine]) return std::nullopt;
    piece.set(pieces.name_of(resource), Pieces::as_value(claim.amounts.back()));
  }
  claim.cores = pieces.value_of("Cpus", piece, job).number_or(0);
  claim.size = {policy_.uses_slot_weights ? pieces.weight_of(piece) : 1,
                pieces.value_of("Memory", piece, job).number_or(0) / kMebibytesInGibibyte};
  claim.limits = snapshot::parse_concurrency_limits(pieces.value_of("ConcurrencyLimits", job, slot).string_or(""));
  count(claim, 1);
  return claim;
}

void Machines::count(const Claim& claim, double sign) {
  const snapshot::Offer& offer = empty_.offers[claim.machine];
  is_claimed_[claim.machine] = !offer.is_partitionable && sign > 0;
  for (std::size_t i = 0; i < claim.amounts.size(); ++i)
    amounts_[offer.resources[i]][claim.machine] -= sign * claim.amounts[i];
  for (const auto& [limit, amount] : claim.limits) concurrency_[limit] += sign * amount;
  free_cores_ -= sign * claim.cores;
  all_.count(claim, sign);
  if (!by_partition_.empty()) by_partition_[offer.partition].count(claim, sign);
}

void Machines::Claims::count(const Claim& claim, double sign) {
  const auto& of_submitter = usage[claim.account->submitter] += {sign, sign * claim.size.weight};
  if (of_submitter.slots == 0) usage.erase(claim.account->submitter);
  const double of_weight = counts_by_weight[claim.size.weight] += sign;
  if (of_weight == 0) counts_by_weight.erase(claim.size.weight);
  holdings[*claim.account] += {sign * claim.size.weight, sign * claim.size.memory};
  const double of_account = counts_by_account[*claim.account] += sign;
  if (of_account == 0) holdings.erase(*claim.account);
}

void Machines::Claims::add_to(snapshot::Pool& pool, const snapshot::Pool& empty) const {
  pool.usage = usage;
  pool.weight_for_quotas = empty.weight_for_quotas;
  for (const auto& [weight, claims] : counts_by_weight) {
    pool.least_weight = pool.slots == 0 ? weight : std::min(pool.least_weight, weight);
    pool.weight += weight * claims;
    pool.slots += static_cast<std::size_t>(claims);
  }
}

}  // namespace updraft::simulate
