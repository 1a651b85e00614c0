#include "matchmaker/cycle/partitioning.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "matchmaker/snapshot/questions.hpp"

namespace updraft::cycle {
namespace {

using classad::AmendedAd;
using classad::Value;

/// HTCondor keeps a whole amount an integer, which matters to a later division.
Value amount_value(double amount) {
  return amount == std::floor(amount) ? Value::integer(classad::truncate(amount)) : Value::real(amount);
}

}  // namespace

Partitioning::Partitioning(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions)
    : inputs_(inputs),
      ads_(ads),
      questions_(questions),
      carvable_(kernels::SlotSet::where(
          inputs.pool.offers.size(),
          [&](std::size_t offer) { return !inputs.pool.offers[offer].carved_resources.empty(); })),
      evaluator_(inputs.now) {}

template <class Use>
auto Partitioning::with_remainder(plan::Pair pair, const Use& use) {
  ++reference_pairs_;
  return ads_.with_pair(pair, [&](AmendedAd& job, AmendedAd& slot) {
    if (const auto left = remainders_.find(pair.slot); left != remainders_.end()) {
      const std::vector<std::string>& resources = inputs_.pool.offers[pair.slot].carved_resources;
      for (std::size_t i = 0; i < resources.size(); ++i)
        slot.set(std::string_view(resources[i]), amount_value(left->second[i]));
    }
    return use(job, slot);
  });
}

Value Partitioning::value_of(const classad::Name& name, const classad::Ad& my, const classad::Ad& target) {
  const classad::Expr* definition = my.find(name);
  return definition != nullptr ? evaluator_.evaluate(*definition, my, target) : Value::undefined();
}

double Partitioning::weight_of(const classad::Ad& slot) {
  if (!inputs_.policy.uses_slot_weights) return 1;
  const Value own = value_of("SlotWeight", slot, classad::Ad());
  if (own.is_number()) return snapshot::slot_weight(own, {});
  return snapshot::slot_weight({},
                               evaluator_.evaluate(inputs_.policy.slot_weight.expression.tree(), slot, classad::Ad()));
}

std::optional<Carving> Partitioning::try_carving(plan::Pair pair) {
  const std::vector<std::string>& resources = inputs_.pool.offers[pair.slot].carved_resources;
  std::vector<std::string> requests;
  for (const std::string& resource : resources) requests.push_back("Request" + resource);
  return with_remainder(pair, [&](AmendedAd& job, const AmendedAd& slot) -> std::optional<Carving> {
    for (const std::string_view request : requests) {
      if (job.find(request) == nullptr) job.set(request, Value::integer(0));
    }
    Carving carving;
    AmendedAd remainder = slot;
    for (const std::string_view resource : resources) {
      const double amount = value_of(std::string_view("Consumption" + std::string(resource)), slot, job).number_or(-1);
      const double left = value_of(resource, slot, job).number_or(0) - amount;
      if (!(amount >= 0 && left >= 0)) return std::nullopt;
      carving.amounts.push_back(amount);
      carving.remainder.push_back(left);
      remainder.set(resource, amount_value(left));
      if (text::equal_ignoring_case(resource, "Cpus")) carving.cores = amount;
    }
    if (std::ranges::max(carving.amounts) <= 0) return std::nullopt;
    for (std::size_t i = 0; i < requests.size(); ++i)
      job.set(std::string_view(requests[i]), amount_value(carving.amounts[i]));
    if (!value_of("Requirements", job, slot).is_true() || !value_of("Requirements", slot, job).is_true())
      return std::nullopt;
    carving.weight = inputs_.policy.uses_slot_weights ? weight_of(slot) - weight_of(remainder) : 1;
    return carving;
  });
}

void Partitioning::carve(std::uint32_t offer, const Carving& carving) { remainders_[offer] = carving.remainder; }

kernels::Ranked Partitioning::ranked(plan::Pair pair) {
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

/// Slots in one class give any job's piece the same weight.
plan::Partition Partitioning::slots_by_weighing() const {
  ads::AdList pieces = ads_.market().slots.copy();
  for (const snapshot::Resource& resource : snapshot::kResources) {
    pieces.add_moving(resource.of_slot, std::vector<ads::Code>(pieces.size(), 1));
  }
  const ads::AdList nobody;
  plan::Binder of_pieces({nobody, pieces, inputs_.now});
  plan::Binder of_requests(ads_.market());
  plan::Reads reads = of_pieces.attribute(plan::Side::kSlot, "SlotWeight")->reads;
  reads.add(of_pieces.bind(inputs_.policy.slot_weight.expression.tree(), plan::Side::kSlot)->reads);
  for (const snapshot::Resource& resource : snapshot::kResources) {
    reads.add(of_requests.attribute(plan::Side::kJob, resource.of_job)->reads);
  }
  return classes_by(reads, plan::Side::kSlot, ads::all_indices(pieces.size()));
}

double Partitioning::weight_of_piece(plan::Pair pair) {
  if (!weighing_classes_) weighing_classes_ = slots_by_weighing();
  if (std::exchange(weighed_job_, pair.job) != pair.job) piece_weights_.clear();
  const auto [entry, added] = piece_weights_.try_emplace(weighing_classes_->class_of()[pair.slot]);
  if (!added) return entry->second;
  return entry->second = ads_.with_pair(pair, [&](const AmendedAd& job, const AmendedAd& slot) {
    AmendedAd piece = slot;
    for (const snapshot::Resource& resource : snapshot::kResources) {
      piece.set(resource.of_slot, amount_value(value_of(resource.of_job, job, slot).number_or(resource.if_unset)));
    }
    return weight_of(piece);
  });
}

}  // namespace updraft::cycle
