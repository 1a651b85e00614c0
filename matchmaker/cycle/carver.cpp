#include "matchmaker/cycle/carver.hpp"

#include <algorithm>

namespace updraft::cycle {

using classad::AmendedAd;
using classad::Value;

Carver::Carver(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions)
    : inputs_(inputs),
      ads_(ads),
      questions_(questions),
      carvable_(
          kernels::SlotSet::where(inputs.pool.offers.size(),
                                  [&](std::size_t offer) { return inputs.pool.offers[offer].has_consumption_policy; })),
      carved_(kernels::SlotSet::none(inputs.pool.offers.size())),
      pieces_(inputs),
      evaluator_(inputs.world) {
  if (carvable_.empty()) return;
  for (const std::string& resource : inputs.pool.resources) consumptions_.push_back("Consumption" + resource);
  std::vector<std::string> read = consumptions_;
  read.insert(read.end(), inputs.pool.resources.begin(), inputs.pool.resources.end());
  read.emplace_back("Requirements");
  const plan::Partition alike = slots_alike(read);
  states_ = alike.class_of();
  state_count_ = static_cast<std::uint32_t>(alike.size());
}

/// Slots in one class agree on all that these attributes, a weight or a request may read.
plan::Partition Carver::slots_alike(std::vector<std::string> names) const {
  names.insert(names.end(), {"SlotWeight", "MachineResources"});
  text::Arena arena;
  plan::LooseReads loose(ads_.market(), arena);
  for (const std::string_view name : names) loose.add(classad::Name(name));
  for (std::uint32_t resource = 0; resource < inputs_.pool.resources.size(); ++resource)
    loose.add(pieces_.request_for(resource));
  loose.add(inputs_.policy.slot_weight.expression.tree());
  return classes_by(loose.close(), plan::Side::kSlot, ads::all_indices(inputs_.pool.offers.size()));
}

template <class Use>
auto Carver::with_remainder(plan::Pair pair, const Use& use) {
  return ads_.with_pair(pair, [&](AmendedAd& job, AmendedAd& slot) {
    if (const auto left = remainders_.find(pair.slot); left != remainders_.end()) {
      const std::vector<std::uint32_t>& resources = inputs_.pool.offers[pair.slot].resources;
      for (std::size_t i = 0; i < resources.size(); ++i)
        slot.set(pieces_.name_of(resources[i]), Pieces::as_value(left->second[i]));
    }
    return use(job, slot);
  });
}

void Carver::for_each_match(std::uint32_t job, const std::function<void(std::uint32_t, double)>& take) {
  std::unordered_map<std::uint32_t, std::optional<double>> weight_by_state;
  carvable_.for_each([&](std::uint32_t offer) {
    const auto [entry, added] = weight_by_state.try_emplace(states_[offer]);
    std::optional<double>& weight = entry->second;
    if (const std::optional<Carving> carving = added ? try_carving({job, offer}) : std::nullopt)
      weight = carving->weight;
    if (weight) take(offer, *weight);
  });
}

std::optional<Carving> Carver::try_carving(plan::Pair pair) {
  ++reference_pairs_;
  const std::vector<std::uint32_t>& resources = inputs_.pool.offers[pair.slot].resources;
  return with_remainder(pair, [&](AmendedAd& job, const AmendedAd& slot) -> std::optional<Carving> {
    for (const std::uint32_t resource : resources) {
      if (job.find(pieces_.request_for(resource)) == nullptr) job.set(pieces_.request_for(resource), Value::integer(0));
    }
    Carving carving;
    AmendedAd remainder = slot;
    AmendedAd consuming_job = job;
    bool takes_any = false;
    for (const std::uint32_t resource : resources) {
      const double amount = pieces_.value_of(std::string_view(consumptions_[resource]), slot, job).number_or(-1);
      const double left = pieces_.value_of(pieces_.name_of(resource), slot, job).number_or(0) - amount;
      if (std::isnan(left) || amount < 0 || left < 0) return std::nullopt;
      takes_any = takes_any || amount > 0;
      carving.remainder.push_back(left);
      remainder.set(pieces_.name_of(resource), Pieces::as_value(left));
      consuming_job.set(pieces_.request_for(resource), Pieces::as_value(amount));
      if (pieces_.is_cores(resource)) carving.cores = amount;
    }
    if (!takes_any || !pieces_.value_of("Requirements", consuming_job, slot).is_true() ||
        !pieces_.value_of("Requirements", slot, consuming_job).is_true()) {
      return std::nullopt;
    }
    carving.weight = pieces_.weight_of(slot) - pieces_.weight_of(remainder);  // Even where slot weights are off.
    return carving;
  });
}

void Carver::carve(std::uint32_t offer, const Carving& carving) {
  remainders_[offer] = carving.remainder;
  carved_.insert(offer);
  const auto [entry, added] = state_after_.try_emplace({states_[offer], carving.remainder}, state_count_);
  if (added) ++state_count_;
  states_[offer] = entry->second;
}

kernels::Ranked Carver::ranked(plan::Pair pair) {
  ++reference_pairs_;
  return with_remainder(pair, [&](const classad::Ad& job, const classad::Ad& slot) {
    const plan::BySide<const classad::Ad*> ads{&job, &slot};
    kernels::Ranked entry{.slot = pair.slot};
    for (std::size_t i = 0; i < questions_.keys.size(); ++i) {
      const auto& [source, kind] = questions_.keys[i];
      entry.keys[i] =
          key_of(evaluator_.evaluate(source.expression.tree(), *ads[source.side], *ads[opposite(source.side)]), kind);
    }
    return entry;
  });
}

Piece Carver::piece(plan::Pair pair) {
  if (!weighing_classes_) weighing_classes_ = slots_alike({});
  const std::uint32_t slot_class = weighing_classes_->class_of()[pair.slot];
  if (std::exchange(weighed_job_, pair.job) != pair.job) weighed_pieces_.clear();
  const auto [entry, added] = weighed_pieces_.try_emplace(slot_class);
  const auto weigh = [&](const classad::Ad& job, const classad::Ad& slot) {
    return pieces_.piece(inputs_.pool.offers[pair.slot], job, slot);
  };
  if (added) entry->second = ads_.with_pair(pair, weigh);
  return entry->second;
}

std::int64_t Carver::jobs_in_slot(plan::Pair pair) {
  return with_remainder(pair, [&](const classad::Ad& job, const classad::Ad& slot) {
    const auto times = [&](const char* resource, const char* request) {
      const std::int64_t wanted = classad::truncate(pieces_.value_of(request, job, slot).number_or(1));
      return classad::truncate(pieces_.value_of(resource, slot, job).number_or(1)) / std::max<std::int64_t>(wanted, 1);
    };
    return std::max<std::int64_t>(0, std::min(times("Cpus", "RequestCpus"), times("Memory", "RequestMemory")));
  });
}

}  // namespace updraft::cycle
