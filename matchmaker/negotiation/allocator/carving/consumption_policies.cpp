#include "matchmaker/negotiation/allocator/carving/consumption_policies.hpp"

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
  sizes_ = std::make_unique<CarvingSizes>(inputs, ads.match_inputs(), remainders_);
  can_put_off_tests_ = !requirements.close().moving() && sizes_->can_tell();
  plan_ = std::make_unique<CarvedPlan>(inputs, ads, carvable_, questions.keys, engine);
  for (const pool::Resource& resource : inputs.pool.resources)
    has_devices_.push_back(inputs.pool.ads.column(resource.available) != nullptr);
  group_rankers();
}

void Carver::group_rankers() {
  base::Arena arena;
  plan::LooseReads loose(ads_.match_inputs(), arena);
  for (const plan::SortKey& key : questions_.keys) loose.add(key.source.expression.tree());
  const plan::Reads reads = loose.close();
  if (!reads.moving())
    rankers_ = classes_by(reads, plan::Side::kJob, ads::all_indices(inputs_.demand.ads.size())).class_of();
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

CarvedPlan::Wanted Carver::wanted_by(plan::Pair pair) {
  return {inputs_.pool.candidates[pair.slot].resources, sizes_->wanted_by(pair, remainder_of(CandidateId(pair.slot)))};
}

bool Carver::is_plain(CarvedPlan::Wanted wanted) const {
  for (std::size_t place = 0; const double amount : wanted.amounts) {
    if (!(amount >= 0) || (has_devices_[wanted.resources[place++]] && amount > 0)) return false;
  }
  return std::ranges::max(wanted.amounts) > 0;
}

Carver::Prospects Carver::prospects_and_doubts(AutoclusterId job) {
  if (!plan_) return {carvable_, carvable_};
  const kernels::SlotSet lasting = plan_->passing_lasting_clauses(job, carvable_);
  Prospects found{lasting, lasting};
  for (const kernels::SlotSet& alike : sizes_->alike_for_good()) {
    kernels::SlotSet left = lasting & alike;
    std::uint32_t any = 0;
    if (!left.any_of([&](std::uint32_t slot) { return any = slot, true; })) continue;
    const CarvedPlan::Wanted wanted = wanted_by({job, any});
    if (plan_->keep_matching(job, wanted, left) && is_plain(wanted)) found.doubtful -= alike;
    found.slots = (std::move(found.slots) - alike) | left;
  }
  if (sizes_->can_tell()) {
    (found.slots & found.doubtful).for_each([&](std::uint32_t slot) {
      if (!weight_of({job, slot})) found.slots.erase(slot);
    });
  }
  return found;
}

kernels::SlotSet Carver::matching(AutoclusterId job) {
  Prospects found = prospects_and_doubts(job);
  (found.slots & found.doubtful).for_each([&](std::uint32_t slot) {
    if (!try_carving({job, slot})) found.slots.erase(slot);
  });
  return std::move(found.slots);
}

std::optional<double> Carver::weight_of(plan::Pair pair) {
  if (sizes_ && sizes_->can_tell()) return sizes_->weight_of(pair, remainder_of(CandidateId(pair.slot)));
  const std::optional<Carving> carving = try_carving(pair);
  return carving ? std::optional(carving->weight) : std::nullopt;
}

std::optional<Carving> Carver::try_carving(plan::Pair pair) {
  const CandidateId candidate(pair.slot);
  if (!sizes_ || !sizes_->can_tell() || !plan_->shows_integers(candidate)) return carving_by_reference(pair);
  const std::optional<double> weight = weight_of(pair);
  if (!weight) return std::nullopt;
  const CarvedPlan::Wanted wanted = wanted_by(pair);
  const std::optional<bool> matches = plan_->matches(pair, wanted);
  if (matches == false) return std::nullopt;
  if (!matches || !is_plain(wanted)) return carving_by_reference(pair);
  return Carving{
      {{wanted.amounts.begin(), wanted.amounts.end()}}, *weight, remainder_of(candidate).cores_in(wanted.amounts)};
}

std::optional<Carving> Carver::carving_by_reference(plan::Pair pair) {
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
  if (plan_) plan_->note_carving(candidate, remainder_of(candidate));
  for (auto& [ranker, keys] : keys_) keys[candidate].slot = kernels::kNoSlot;
}

kernels::Ranked Carver::ranked(plan::Pair pair) {
  constexpr std::size_t kMostRankers = 16;
  if (const std::optional<kernels::Ranked> keys = plan_ ? plan_->keyed(pair) : std::nullopt) return *keys;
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

std::optional<std::vector<kernels::Ranked>> Carver::best(AutoclusterId job, const kernels::SlotSet& among,
                                                         std::size_t most) {
  const auto slots = !rankers_.empty() && most <= kernels::kMaxTop ? plan_->best(job, among, most) : std::nullopt;
  if (!slots) return std::nullopt;
  return base::mapped(*slots, [&](std::uint32_t slot) { return ranked({job, slot}); });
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
