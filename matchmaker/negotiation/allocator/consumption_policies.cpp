#include "matchmaker/negotiation/allocator/consumption_policies.hpp"

#include <algorithm>

namespace updraft::negotiation {

using classad::AmendedAd;
using classad::Value;

Carver::Carver(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions)
    : inputs_(inputs),
      ads_(ads),
      questions_(questions),
      carvable_(kernels::SlotSet::where(
          inputs.pool.candidates.size(),
          [&](std::size_t candidate) { return inputs.pool.candidates[candidate].has_consumption_policy; })),
      carved_(kernels::SlotSet::none(inputs.pool.candidates.size())),
      requests_(inputs.evaluator()) {
  if (carvable_.empty()) return;
  std::vector<classad::Name> read{"Requirements"};
  for (const pool::Resource& resource : inputs.pool.resources)
    read.insert(read.end(), {resource.amount, resource.consumption, resource.available, resource.require});
  const plan::EquivalenceClasses alike = slots_alike(read);
  states_ = alike.class_of();
  state_count_ = static_cast<std::uint32_t>(alike.size());
}

/// Slots in one class agree on all that these attributes, a weight or a request may read.
plan::EquivalenceClasses Carver::slots_alike(std::span<const classad::Name> names) const {
  base::Arena arena;
  plan::LooseReads loose(ads_.match_inputs(), arena);
  for (const classad::Name& name : names) loose.add(name);
  for (const classad::Name name : {"SlotWeight", "MachineResources"}) loose.add(name);
  for (const pool::Resource& resource : inputs_.pool.resources) loose.add(resource.request);
  loose.add(inputs_.policy.slot_weight.expression.tree());
  return classes_by(loose.close(), plan::Side::kSlot, ads::all_indices(inputs_.pool.candidates.size()));
}

pool::SlotResources& Carver::remainder_of(CandidateId candidate) {
  return remainders_
      .try_emplace(candidate, inputs_.pool.candidates[candidate], inputs_.pool.ads.ad(candidate), requests_)
      .first->second;
}

template <class Use>
auto Carver::with_remainder(plan::Pair pair, const Use& use) {
  return ads_.with_pair(pair, [&](AmendedAd& job, AmendedAd& slot) {
    if (carved_.contains(pair.slot)) remainder_of(CandidateId(pair.slot)).show(slot);
    return use(job, slot);
  });
}

void Carver::for_each_match(AutoclusterId job, const std::function<void(CandidateId, double)>& take) {
  std::unordered_map<std::uint32_t, std::optional<double>> weight_by_state;
  carvable_.for_each<CandidateId>([&](CandidateId candidate) {
    const auto [entry, added] = weight_by_state.try_emplace(states_[candidate]);
    std::optional<double>& weight = entry->second;
    if (const std::optional<Carving> carving = added ? try_carving({job, candidate}) : std::nullopt)
      weight = carving->weight;
    if (weight) take(candidate, *weight);
  });
}

std::optional<Carving> Carver::try_carving(plan::Pair pair) {
  ++reference_pairs_;
  const std::vector<std::uint32_t>& resources = inputs_.pool.candidates[pair.slot].resources;
  return with_remainder(pair, [&](AmendedAd& job, const AmendedAd& slot) -> std::optional<Carving> {
    for (const std::uint32_t resource : resources) {
      if (job.find(requests_[resource].request) == nullptr) job.set(requests_[resource].request, Value::integer(0));
    }
    pool::SlotResources rest = remainder_of(CandidateId(pair.slot));
    std::optional<pool::DynamicSlot> taken = rest.try_take(job, slot, requests_);
    if (!taken || std::ranges::max(taken->amounts) == 0) return std::nullopt;
    // The match is tested as if the job had requested just what the policy takes.
    AmendedAd consuming_job = job;
    for (std::size_t i = 0; i < resources.size(); ++i)
      consuming_job.set(requests_[resources[i]].request, pool::as_value(taken->amounts[i]));
    if (!requests_.value_of("Requirements", consuming_job, slot).is_true() ||
        !requests_.value_of("Requirements", slot, consuming_job).is_true()) {
      return std::nullopt;
    }
    AmendedAd remainder = slot;
    rest.show(remainder);
    const double weight = requests_.weight_of(slot) - requests_.weight_of(remainder);  // Even without slot weights.
    const double cores = rest.cores_in(taken->amounts);
    return Carving{*std::move(taken), weight, cores};
  });
}

void Carver::carve(CandidateId candidate, const Carving& carving) {
  remainder_of(candidate).take(carving.taken);
  carved_.insert(candidate);
  const auto [entry, added] = state_after_.try_emplace({states_[candidate], carving.taken}, state_count_);
  if (added) ++state_count_;
  states_[candidate] = entry->second;
}

kernels::Ranked Carver::ranked(plan::Pair pair) {
  ++reference_pairs_;
  return with_remainder(pair, [&](const classad::Ad& job, const classad::Ad& slot) {
    const plan::BySide<const classad::Ad*> ads{&job, &slot};
    kernels::Ranked entry{.slot = pair.slot};
    for (std::size_t i = 0; i < questions_.keys.size(); ++i) {
      const auto& [source, kind] = questions_.keys[i];
      entry.keys[i] = key_of(
          requests_.evaluator().evaluate(source.expression.tree(), *ads[source.side], *ads[opposite(source.side)]),
          kind);
    }
    return entry;
  });
}

DynamicSlotSize Carver::dynamic_size(plan::Pair pair) {
  if (!weighing_classes_) weighing_classes_ = slots_alike({});
  const std::uint32_t slot_class = weighing_classes_->class_of()[pair.slot];
  if (std::exchange(weighed_job_, AutoclusterId(pair.job)) != pair.job) weighed_sizes_.clear();
  const auto [entry, added] = weighed_sizes_.try_emplace(slot_class);
  const auto weigh = [&](const classad::Ad& job, const classad::Ad& slot) {
    return requests_.dynamic_size(inputs_.pool.candidates[pair.slot], job, slot);
  };
  if (added) entry->second = ads_.with_pair(pair, weigh);
  return entry->second;
}

std::int64_t Carver::jobs_in_slot(plan::Pair pair) {
  return with_remainder(pair, [&](const classad::Ad& job, const classad::Ad& slot) {
    const auto times = [&](const char* resource, const char* request) {
      const std::int64_t wanted = classad::truncate(requests_.value_of(request, job, slot).number_or(1));
      return classad::truncate(requests_.value_of(resource, slot, job).number_or(1)) /
             std::max<std::int64_t>(wanted, 1);
    };
    return std::max<std::int64_t>(0, std::min(times("Cpus", "RequestCpus"), times("Memory", "RequestMemory")));
  });
}

}  // namespace updraft::negotiation
