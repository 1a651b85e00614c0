#include "matchmaker/pool/slots/pool.hpp"

#include <algorithm>

#include "host/classad/evaluator.hpp"
#include "matchmaker/pool/owners.hpp"
#include "matchmaker/pool/slots/abridged_slot.hpp"
#include "matchmaker/pool/total.hpp"

namespace updraft::pool {
namespace {

using plan::ValueColumn;

constexpr std::string_view kClaimed = R"((State == "Claimed" || State == "Preempting"))";

constexpr std::string_view kUser = "isString(AccountingGroup) ? AccountingGroup : RemoteUser";

/// A partitionable slot that a schedd has claimed whole, and wants no matches for, or gets them from another manager.
constexpr std::string_view kWithheld =
    R"(State == "Claimed" && PartitionableSlot =?= true && (WantMatching =?= false || (WorkingCM ?: "") != ""))";

constexpr std::string_view kPreemptor =
    "isString(PreemptingAccountingGroup) ? PreemptingAccountingGroup : PreemptingUser";

ads::AdList constrained(const ads::AdList& slots, const policy::Policy& policy, classad::EvalGlobals globals) {
  if (!policy.slot_constraint) return slots.copy();
  const ValueColumn passes = plan::evaluate_each(slots, policy.slot_constraint->expression.tree(), globals);
  return slots.select(ads::indices_where(slots.size(), [&](std::uint32_t slot) { return passes[slot].is_true(); }));
}

/// Adds what a negotiator adds, and lets a slot's `NegotiatorRequirements` stand in for its `Requirements`.
ads::AdList as_negotiated(ads::AdList slots, const policy::Policy& policy) {
  for (const auto& [name, knob] : policy.match_expressions) slots.add(std::string_view(name), knob.expression.tree());
  if (policy.forces_slot_weight) slots.add("SlotWeight", policy.slot_weight.expression.tree());
  std::vector<const classad::Expr*> definitions;
  std::vector<ads::Code> codes(slots.size());
  for (const char* name : {"Requirements", "NegotiatorRequirements"}) {
    const ads::Column* column = slots.may_have("NegotiatorRequirements") ? slots.column(name) : nullptr;
    if (column == nullptr) continue;
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
      if (column->codes()[slot] != ads::kAbsent)
        codes[slot] = static_cast<ads::Code>(definitions.size()) + column->codes()[slot];
    }
    for (ads::Code code = 1; code < column->code_count(); ++code) definitions.push_back(column->definition(code));
  }
  if (!definitions.empty()) slots.add("Requirements", std::move(codes), definitions);
  slots.keep_added();
  return slots;
}

/// Finds partitionable candidates' resources, and adds new ones to the pool's.
class ResourceLister {
 public:
  ResourceLister(const ads::AdList& candidates, ValueColumn listed, std::vector<Resource>& known)
      : candidates_(candidates), listed_(std::move(listed)), known_(known) {}

  void describe(std::uint32_t index, CandidateSlot& candidate) {
    const auto has = [&](const ads::Column* column) {
      return column != nullptr && column->codes()[index] != ads::kAbsent;
    };
    candidate.has_consumption_policy = listed_[index].is_string();
    for (const Columns& resource : resources_in(listed_.codes[index])) {
      if (!has(resource.consumption)) candidate.has_consumption_policy = false;
      if (has(resource.amount)) candidate.resources.push_back(number_of(resource.name));
    }
    if (candidate.resources.empty()) candidate.has_consumption_policy = false;
  }

 private:
  struct Columns {
    std::string_view name;
    const ads::Column* amount;
    const ads::Column* consumption;
  };

  const std::vector<Columns>& resources_in(std::uint32_t list) {
    const auto [entry, added] = lists_.try_emplace(list);
    if (!added) return entry->second;
    for (const std::string_view name : base::list_items(listed_.values[list].string_or("Cpus Memory Disk GPUs"))) {
      if (base::equal_ignoring_case(name, "Swap")) continue;
      entry->second.push_back(
          {name, candidates_.column(name), candidates_.column(std::string_view("Consumption" + std::string(name)))});
    }
    return entry->second;
  }

  std::uint32_t number_of(std::string_view name) {
    const auto same = [&](const Resource& other) { return other.amount == classad::Name(name); };
    const auto number = static_cast<std::uint32_t>(std::ranges::find_if(known_, same) - known_.begin());
    if (number == known_.size()) known_.emplace_back(name);
    return number;
  }

  const ads::AdList& candidates_;
  ValueColumn listed_;
  std::vector<Resource>& known_;
  std::map<std::uint32_t, std::vector<Columns>> lists_;
};

class Survey {
 public:
  Survey(const ads::AdList& slots, const policy::Policy& policy, classad::EvalGlobals globals)
      : slots_(slots), policy_(policy), globals_(globals), weights_(slots.size(), 1) {
    if (!policy.uses_slot_weights) return;
    const ValueColumn own = each(slots, "SlotWeight");
    const ValueColumn configured = plan::evaluate_each(slots, policy.slot_weight.expression.tree(), globals);
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) weights_[slot] = slot_weight(own[slot], configured[slot]);
  }

  Pool pool(const IsAvailable& is_available) {
    Pool pool;
    pool.slots = slots_.size();
    pool.weights = weights_;
    pool.least_weight = weights_.empty() ? 0 : std::ranges::min(weights_);
    measure_size(pool);
    measure_usage(pool);
    measure_preempting(pool);
    measure_concurrency(pool);
    list_candidates(pool, is_available);
    return pool;
  }

  [[nodiscard]] shares::Holdings holdings() const {
    auto claimed = ads::indices_where(slots_.size(), [&](std::uint32_t slot) { return charged_[slot].is_true(); });
    const auto weights = base::mapped(claimed, [&](std::uint32_t slot) { return weights_[slot]; });
    return holdings_in(slots_.select(claimed), weights, globals_);
  }

 private:
  [[nodiscard]] ValueColumn each(const ads::AdList& list, std::string_view source) const {
    return plan::evaluate_each(list, source, globals_);
  }

  [[nodiscard]] std::vector<bool> slots_in_pool_size() const {
    std::vector<bool> counts(slots_.size(), true);
    if (!policy_.pool_size_constraint) return counts;
    const classad::Expr& constraint = policy_.pool_size_constraint->expression.tree();
    const ValueColumn passes = plan::evaluate_each(slots_, constraint, globals_);
    const ValueColumn abridged = each(slots_, kIsAbridged);
    classad::Evaluator evaluator(globals_);
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
      counts[slot] = policy_.considers_preemption || !abridged[slot].is_true()
                         ? passes[slot].is_true()
                         : evaluator.evaluate(constraint, AbridgedSlot(slots_.ad(slot)), classad::Ad()).is_true();
    }
    return counts;
  }

  void measure_size(Pool& pool) const {
    const std::vector<bool> counts = slots_in_pool_size();
    Total weight;
    Total for_quotas;
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
      if (!counts[slot]) continue;
      weight.add(weights_[slot]);
      if (!policy_.uses_slot_weights) for_quotas.add(partitionable_[slot].is_true() ? cores_[slot].number_or(1) : 1);
    }
    pool.weight = weight.value();
    pool.weight_for_quotas = policy_.uses_slot_weights ? pool.weight : for_quotas.value();
  }

  void measure_usage(Pool& pool) const {
    std::vector<Total> totals(users_.values.size());
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
      if (charged_[slot].is_true()) totals[users_.codes[slot]].add(weights_[slot]);
    }
    for (std::size_t user = 0; user < totals.size(); ++user) {
      if (!users_.values[user].is_string() || totals[user].count() == 0) continue;
      pool.usage.emplace(users_.values[user].as_string(),
                         accounting::Usage{totals[user].count(), totals[user].value()});
    }
  }

  void measure_preempting(Pool& pool) const {
    if (!slots_.may_have("PreemptingUser")) return;
    const ValueColumn preemptors = each(slots_, kPreemptor);
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
      const std::string_view name = preemptors[slot].string_or("");
      if (!name.empty() && name != users_[slot].string_or("")) pool.preempting[std::string(name)] += weights_[slot];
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
    const ValueColumn withheld = each(slots_, kWithheld);
    std::erase_if(kept, [&](std::uint32_t slot) { return withheld[slot].is_true(); });
    if (!policy_.considers_preemption) {
      std::erase_if(kept,
                    [&](std::uint32_t slot) { return claimed_[slot].is_true() && !partitionable_[slot].is_true(); });
    } else if (!policy_.considers_early_preemption) {
      const ValueColumn retiring = each(slots_, "RetirementTimeRemaining > 0");
      std::erase_if(kept, [&](std::uint32_t slot) { return retiring[slot].is_true(); });
    }
    return kept;
  }

  void list_candidates(Pool& pool, const IsAvailable& is_available) const {
    std::vector<std::uint32_t> offered = slots_on_offer();
    const ValueColumn is_offline = each(slots_, kIsOffline);
    pool.offline_slots = std::erase_if(offered, [&](std::uint32_t slot) { return is_offline[slot].is_true(); });
    pool.faults = slots_.faults();
    std::erase_if(offered, [&](std::uint32_t slot) {
      return std::ranges::binary_search(pool.faults, slot, {}, &ads::AdFault::index);
    });
    if (is_available) std::erase_if(offered, [&](std::uint32_t slot) { return !is_available(slots_.ad(slot)); });
    NamedSlots candidates = sorted_by_name(slots_, offered);
    const ValueColumn preemptors = each(candidates.ads, kPreemptor);
    ResourceLister lister(candidates.ads, each(candidates.ads, "MachineResources"), pool.resources);
    pool.candidates.reserve(candidates.ads.size());
    for (std::uint32_t index = 0; index < candidates.ads.size(); ++index) {
      const std::uint32_t slot = candidates.origins[index];
      CandidateSlot& candidate = pool.candidates.emplace_back(CandidateSlot{{},
                                                                            std::move(candidates.names[index]),
                                                                            weights_[slot],
                                                                            cores_[slot].number_or(0),
                                                                            partitionable_[slot].is_true()});
      if (policy_.considers_preemption) candidate.holder = preemptors[index].string_or(users_[slot].string_or(""));
      if (charged_[slot].is_true()) candidate.charged_to = users_[slot].string_or("");
      candidate.slot = SlotId(slot);
      if (candidate.is_partitionable) lister.describe(index, candidate);
    }
    pool.ads = std::move(candidates.ads);
  }

  const ads::AdList& slots_;
  const policy::Policy& policy_;
  classad::EvalGlobals globals_;
  std::vector<double> weights_;
  ValueColumn cores_ = each(slots_, "Cpus");
  ValueColumn partitionable_ = each(slots_, "PartitionableSlot");
  ValueColumn claimed_ = each(slots_, kClaimed);
  ValueColumn charged_ =
      policy_.discounts_suspended ? each(slots_, std::string(kClaimed) + R"( && Activity != "Suspended")") : claimed_;
  ValueColumn users_ = each(slots_, kUser);
};

/// For each slot, the first partition that takes it.
std::vector<std::uint32_t> partitions_of(const ads::AdList& slots, const policy::Policy& policy,
                                         classad::EvalGlobals globals) {
  std::vector<std::uint32_t> numbers(slots.size());
  for (std::uint32_t number = 0; const policy::Partition& partition : policy.partitions) {
    if (!partition.member) break;
    const ValueColumn belongs = plan::evaluate_each(slots, partition.member->expression.tree(), globals);
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
      if (numbers[slot] == number && !belongs[slot].is_true()) ++numbers[slot];
    }
    ++number;
  }
  return numbers;
}

void add_partitions(Pool& pool, const policy::Policy& policy, classad::EvalGlobals globals,
                    const IsAvailable& is_available) {
  std::vector<std::vector<std::uint32_t>> slots(policy.partitions.size());
  for (std::uint32_t slot = 0; const std::uint32_t number : partitions_of(pool.all_ads, policy, globals))
    slots[number].push_back(slot++);
  for (const std::vector<std::uint32_t>& own : slots) {
    ads::AdList ads = pool.all_ads.select(own);
    Survey survey(ads, policy, globals);
    pool.partitions.push_back({survey.pool(is_available), {}, survey.holdings()});
    pool.partitions.back().pool.all_ads = std::move(ads);
  }
  // Both lists of candidates are by name.
  for (std::uint32_t candidate = 0; const std::uint32_t number : partitions_of(pool.ads, policy, globals)) {
    pool.candidates[candidate].partition = number;
    pool.partitions[number].candidates.emplace_back(candidate++);
  }
}

}  // namespace

Pool offering_only(const Pool& pool, std::span<const std::uint32_t> candidates) {
  Pool part{pool,
            pool.ads.select(candidates),
            pool.all_ads.copy(),
            base::mapped(candidates, [&](std::uint32_t candidate) { return pool.candidates[candidate]; }),
            {}};
  for (const PoolPartition& partition : pool.partitions) {
    std::vector<CandidateId> in_part;
    std::vector<std::uint32_t> kept;
    for (std::uint32_t index = 0; index < partition.candidates.size(); ++index) {
      const auto found = std::ranges::equal_range(candidates, std::uint32_t{partition.candidates[index]});
      if (found.empty()) continue;
      kept.push_back(index);
      in_part.emplace_back(static_cast<std::uint32_t>(found.begin() - candidates.begin()));
    }
    part.partitions.push_back({offering_only(partition.pool, kept), std::move(in_part), partition.holdings});
  }
  return part;
}

plan::ValueColumn holders_of(const ads::AdList& slots) {
  return plan::evaluate_each(slots, std::string(kClaimed) + " ? (" + std::string(kUser) + ") : undefined");
}

Pool survey_pool(const ads::AdList& slots, const policy::Policy& policy, classad::EvalGlobals globals,
                 const IsAvailable& is_available) {
  ads::AdList existing = as_negotiated(constrained(slots, policy, globals), policy);
  Pool pool = Survey(existing, policy, globals).pool(is_available);
  pool.excluded_slots = slots.size() - existing.size();
  pool.all_ads = std::move(existing);
  if (!policy.partitions.empty()) add_partitions(pool, policy, globals, is_available);
  return pool;
}

}  // namespace updraft::pool
