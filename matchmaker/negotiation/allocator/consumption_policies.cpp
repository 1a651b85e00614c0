#include "matchmaker/negotiation/allocator/consumption_policies.hpp"

#include <algorithm>

namespace updraft::negotiation {

using classad::AmendedAd;

Carver::Carver(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions, const plan::Engine& engine)
    : inputs_(inputs),
      ads_(ads),
      questions_(questions),
      carvable_(kernels::SlotSet::where(
          inputs.pool.candidates.size(),
          [&](std::size_t candidate) { return inputs.pool.candidates[candidate].has_consumption_policy; })),
      carved_(kernels::SlotSet::none(inputs.pool.candidates.size())),
      requests_(inputs.evaluator()) {
  if (carvable_.empty()) return;
  remainders_.resize(inputs.pool.candidates.size());
  carvable_.for_each<CandidateId>([&](CandidateId candidate) {
    remainders_[candidate].emplace(inputs.pool.candidates[candidate], inputs.pool.ads.ad(candidate), requests_);
  });
  if (!engine.budget.takes_shortcuts) return;
  base::Arena arena;
  plan::LooseReads requirements(ads.match_inputs(), arena);
  requirements.add("Requirements");
  sizes_.emplace(inputs, ads.match_inputs(), remainders_);
  can_put_off_tests_ = !requirements.close().moving() && sizes_->can_tell();
  plan_lasting_clauses(engine);
  group_rankers();
}

/// A match is tested with the slot's resources as they are, and the job's requests as the policy rounds them.
void Carver::plan_lasting_clauses(const plan::Engine& engine) {
  const auto with_added = [](const ads::AdList& list) {
    ads::AdList copy = list.copy();
    for (const ads::Column* added : list.added_columns()) copy.add_moving(added->name(), added->codes().expanded());
    return copy;
  };
  moving_jobs_ = with_added(ads_.match_inputs().jobs);
  for (const pool::Resource& resource : inputs_.pool.resources)
    moving_jobs_.add_moving(resource.request, std::vector<ads::Code>(moving_jobs_.size(), 1));
  moving_slots_ = with_moving_resources(with_added(ads_.match_inputs().slots), inputs_.pool.resources);
  lasting_clauses_ = std::make_unique<plan::Matrix>(plan::MatchInputs{moving_jobs_, moving_slots_, inputs_.globals},
                                                    plan::Questions{{plan::requirements()}, {}}, engine);
}

void Carver::group_rankers() {
  base::Arena arena;
  plan::LooseReads loose(ads_.match_inputs(), arena);
  for (const plan::SortKey& key : questions_.keys) loose.add(key.source.expression.tree());
  const plan::Reads reads = loose.close();
  if (!reads.moving()) rankers_ = classes_by(reads, plan::Side::kJob, ads::all_indices(moving_jobs_.size())).class_of();
}

/// Slots in one class agree on all that a weight or a request may read.
plan::EquivalenceClasses Carver::slots_alike() const {
  base::Arena arena;
  plan::LooseReads loose(ads_.match_inputs(), arena);
  for (const classad::Name name : {"SlotWeight", "MachineResources"}) loose.add(name);
  for (const pool::Resource& resource : inputs_.pool.resources) loose.add(resource.request);
  loose.add(inputs_.policy.slot_weight.expression.tree());
  return classes_by(loose.close(), plan::Side::kSlot, ads::all_indices(inputs_.pool.candidates.size()));
}

pool::SlotResources& Carver::remainder_of(CandidateId candidate) {
  return remainders_[candidate].value();  // NOLINT(bugprone-unchecked-optional-access): it throws.
}

template <class Use>
auto Carver::with_remainder(plan::Pair pair, const Use& use) {
  return ads_.with_pair(pair, [&](AmendedAd& job, AmendedAd& slot) {
    if (carved_.contains(pair.slot)) remainder_of(CandidateId(pair.slot)).show(slot);
    return use(job, slot);
  });
}

void Carver::for_each_match(AutoclusterId job, const std::function<void(CandidateId, double)>& take) {
  for_each_prospect(job, [&](CandidateId candidate, double) {
    if (const std::optional<Carving> carving = try_carving({job, candidate})) take(candidate, carving->weight);
  });
}

std::optional<double> Carver::weight_of(plan::Pair pair) {
  if (sizes_ && sizes_->can_tell()) return sizes_->weight_of(pair, remainder_of(CandidateId(pair.slot)));
  const std::optional<Carving> carving = try_carving(pair);
  return carving ? std::optional(carving->weight) : std::nullopt;
}

std::optional<Carving> Carver::try_carving(plan::Pair pair) {
  ++reference_pairs_;
  const std::vector<std::uint32_t>& resources = inputs_.pool.candidates[pair.slot].resources;
  return with_remainder(pair, [&](AmendedAd& job, const AmendedAd& slot) -> std::optional<Carving> {
    requests_.request_the_rest(inputs_.pool.candidates[pair.slot], job);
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
  if (sizes_) sizes_->note_carving(candidate, remainder_of(candidate));
  for (auto& [ranker, keys] : keys_) keys[candidate].slot = kernels::kNoSlot;
}

kernels::Ranked Carver::ranked(plan::Pair pair) {
  constexpr std::size_t kMostRankers = 16;
  if (rankers_.empty()) return evaluate_keys(pair);
  auto known = keys_.find(rankers_[pair.job]);
  if (known == keys_.end()) {
    if (keys_.size() == kMostRankers) keys_.clear();
    known = keys_.try_emplace(rankers_[pair.job], remainders_.size()).first;
  }
  kernels::Ranked& keys = known->second[pair.slot];
  if (keys.slot == kernels::kNoSlot) keys = evaluate_keys(pair);
  return keys;
}

kernels::Ranked Carver::evaluate_keys(plan::Pair pair) {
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
  if (!weighing_classes_) weighing_classes_ = slots_alike();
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
