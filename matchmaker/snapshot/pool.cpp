#include "matchmaker/snapshot/pool.hpp"

#include <algorithm>

#include "matchmaker/snapshot/total.hpp"

namespace updraft::snapshot {
namespace {

using classad::Expression;
using plan::ValueColumn;

ads::AdList constrained(const ads::AdList& slots, const policy::Policy& policy, classad::Epoch now) {
  if (!policy.slot_constraint) return slots.copy();
  const ValueColumn passes = plan::evaluate_each(slots, policy.slot_constraint->expression.tree(), now);
  std::vector<std::uint32_t> kept = ads::all_indices(slots.size());
  std::erase_if(kept, [&](std::uint32_t slot) { return !passes[slot].is_true(); });
  return slots.select(kept);
}

std::vector<std::string> carved_resources(const classad::Ad& slot, std::string_view machine_resources) {
  std::vector<std::string> resources;
  for (const std::string_view resource : text::list_items(machine_resources)) {
    if (text::equal_ignoring_case(resource, "Swap")) continue;
    if (slot.find(std::string_view("Consumption" + std::string(resource))) == nullptr) return {};
    resources.emplace_back(resource);
  }
  return resources;
}

class Survey {
 public:
  Survey(const ads::AdList& slots, const policy::Policy& policy, classad::Epoch now)
      : slots_(slots), policy_(policy), now_(now), weights_(slots.size(), 1) {
    if (!policy.uses_slot_weights) return;
    const ValueColumn own = each(slots, "SlotWeight");
    const ValueColumn configured = plan::evaluate_each(slots, policy.slot_weight.expression.tree(), now);
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) weights_[slot] = slot_weight(own[slot], configured[slot]);
  }

  Pool pool() {
    Pool pool;
    pool.slots = slots_.size();
    pool.least_weight = weights_.empty() ? 0 : std::ranges::min(weights_);
    measure_size(pool);
    measure_usage(pool);
    measure_concurrency(pool);
    list_offers(pool);
    return pool;
  }

 private:
  [[nodiscard]] ValueColumn each(const ads::AdList& list, std::string_view source) const {
    return plan::evaluate_each(list, Expression(source).tree(), now_);
  }

  void measure_size(Pool& pool) const {
    const ValueColumn counts =
        each(slots_, policy_.pool_size_constraint ? policy_.pool_size_constraint->source : "true");
    Total weight;
    Total for_quotas;
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
      if (!counts[slot].is_true()) continue;
      weight.add(weights_[slot]);
      if (!policy_.uses_slot_weights) for_quotas.add(partitionable_[slot].is_true() ? cores_[slot].number_or(1) : 1);
    }
    pool.weight = weight.value();
    pool.weight_for_quotas = policy_.uses_slot_weights ? pool.weight : for_quotas.value();
  }

  void measure_usage(Pool& pool) const {
    std::vector<Total> totals(users_.values.size());
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
      if (claimed_[slot].is_true()) totals[users_.codes[slot]].add(weights_[slot]);
    }
    for (std::size_t user = 0; user < totals.size(); ++user) {
      if (users_.values[user].is_string()) pool.usage.emplace(users_.values[user].as_string(), totals[user].value());
    }
  }

  void measure_concurrency(Pool& pool) const {
    std::map<std::string, Total> totals;
    for (const char* attribute : {"ConcurrencyLimits", "PreemptingConcurrencyLimits"}) {
      const ValueColumn limits = each(slots_, attribute);
      std::vector<std::size_t> slots_with(limits.values.size());
      for (const std::uint32_t code : limits.codes) ++slots_with[code];
      for (std::size_t code = 0; code < slots_with.size(); ++code) {
        for (const auto& [name, amount] : parse_concurrency_limits(limits.values[code].string_or(""))) {
          totals[name].add(amount, slots_with[code]);
        }
      }
    }
    for (const auto& [name, total] : totals) pool.concurrency.emplace(name, total.value());
  }

  [[nodiscard]] std::vector<std::uint32_t> slots_on_offer() const {
    std::vector<std::uint32_t> kept = ads::all_indices(slots_.size());
    if (!policy_.considers_preemption) {
      std::erase_if(kept,
                    [&](std::uint32_t slot) { return claimed_[slot].is_true() && !partitionable_[slot].is_true(); });
    } else if (!policy_.considers_early_preemption) {
      const ValueColumn retiring = each(slots_, "RetirementTimeRemaining > 0");
      std::erase_if(kept, [&](std::uint32_t slot) { return retiring[slot].is_true(); });
    }
    return kept;
  }

  void list_offers(Pool& pool) const {
    NamedSlots offers = sorted_by_name(slots_, slots_on_offer());
    const ValueColumn preemptors =
        each(offers.ads, "isString(PreemptingAccountingGroup) ? PreemptingAccountingGroup : PreemptingUser");
    const ValueColumn resources = each(offers.ads, "MachineResources");
    for (std::uint32_t index = 0; index < offers.ads.size(); ++index) {
      const std::uint32_t slot = offers.origins[index];
      Offer& offer = pool.offers.emplace_back(Offer{std::move(offers.names[index]), weights_[slot],
                                                    cores_[slot].number_or(0), partitionable_[slot].is_true()});
      if (policy_.considers_preemption) offer.holder = preemptors[index].string_or(users_[slot].string_or(""));
      if (claimed_[slot].is_true()) offer.charged_to = users_[slot].string_or("");
      if (offer.is_partitionable)
        offer.carved_resources = carved_resources(offers.ads.ad(index), resources[index].string_or(""));
    }
    pool.ads = std::move(offers.ads);
  }

  const ads::AdList& slots_;
  const policy::Policy& policy_;
  classad::Epoch now_;
  std::vector<double> weights_;
  ValueColumn cores_ = each(slots_, "Cpus");
  ValueColumn partitionable_ = each(slots_, "PartitionableSlot");
  ValueColumn claimed_ = each(slots_, R"(State == "Claimed" || State == "Preempting")");
  ValueColumn users_ = each(slots_, "isString(AccountingGroup) ? AccountingGroup : RemoteUser");
};

}  // namespace

double slot_weight(const classad::Value& own, const classad::Value& configured) {
  const double weight = own.number_or(configured.number_or(1));
  return weight >= 0 ? weight : 1;
}

Pool survey_pool(const ads::AdList& slots, const policy::Policy& policy, classad::Epoch now) {
  const ads::AdList existing = constrained(slots, policy, now);
  Pool pool = Survey(existing, policy, now).pool();
  pool.excluded_slots = slots.size() - existing.size();
  return pool;
}

}  // namespace updraft::snapshot
