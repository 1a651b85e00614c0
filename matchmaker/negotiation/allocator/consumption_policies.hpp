#pragma once

#include <unordered_map>

#include "matchmaker/negotiation/allocator/carving_sizes.hpp"
#include "matchmaker/negotiation/allocator/cycle_ads.hpp"
#include "matchmaker/negotiation/inputs.hpp"
#include "matchmaker/pool/resources/slot_resources.hpp"

namespace updraft::negotiation {

/// What a job would take of a slot that has a consumption policy.
struct Carving {
  pool::DynamicSlot taken;
  double weight = 0;  ///< The fall in the slot's weight.
  double cores = 0;
};

/// Sizes the dynamic slots that jobs would make, and carves the slots that have a consumption policy.
///
/// A carved slot's ad differs from what the plan saw, so only the reference evaluator can tell whether a job matches
/// it. That is asked only of the few slots that matter. The kernels rule most others out by the clauses that carving
/// cannot change, and `CarvingSizes` by what is free.
class Carver {
 public:
  Carver(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions, const plan::Engine& engine);

  /// The candidates that have a consumption policy.
  [[nodiscard]] const kernels::SlotSet& carvable() const { return carvable_; }
  /// Those of them that a match has changed, so that the plan's ranks no longer hold for them.
  [[nodiscard]] const kernels::SlotSet& carved() const { return carved_; }

  /// Gives `take(candidate, weight)` each carvable candidate of which the job matches what is left.
  void for_each_match(AutoclusterId job, const std::function<void(CandidateId, double)>& take);
  /// The same for some more, which the job may not match, at far less cost.
  template <class Take>
  void for_each_prospect(AutoclusterId job, const Take& take) {
    const kernels::SlotSet passing =
        lasting_clauses_ ? lasting_clauses_->kernels_passing(plan::Matrix::kMatches, job, carvable_) : carvable_;
    passing.for_each<CandidateId>([&](CandidateId candidate) {
      if (const std::optional<double> weight = weight_of({job, candidate})) take(candidate, *weight);
    });
  }
  /// What a match would weigh. Nothing if the job has no room.
  [[nodiscard]] std::optional<double> weight_of(plan::Pair pair);
  /// Whether a test of a slot will give the same later, until that slot is carved. It may not if it reads usage.
  [[nodiscard]] bool can_put_off_tests() const { return can_put_off_tests_; }
  /// Nothing if the job does not match what is left of a carvable slot.
  [[nodiscard]] std::optional<Carving> try_carving(plan::Pair pair);
  void carve(CandidateId candidate, const Carving& carving);
  /// The keys of what is left of a carvable slot.
  [[nodiscard]] kernels::Ranked ranked(plan::Pair pair);

  /// What the job requests of a plain partitionable slot.
  [[nodiscard]] DynamicSlotSize dynamic_size(plan::Pair pair);
  /// How many such jobs the cores and memory of what is left of any slot would hold.
  [[nodiscard]] std::int64_t jobs_in_slot(plan::Pair pair);

  [[nodiscard]] std::size_t reference_pairs() const { return reference_pairs_; }

 private:
  template <class Use>
  auto with_remainder(plan::Pair pair, const Use& use);
  [[nodiscard]] plan::EquivalenceClasses slots_alike() const;
  void plan_lasting_clauses(const plan::Engine& engine);
  void group_rankers();
  [[nodiscard]] kernels::Ranked evaluate_keys(plan::Pair pair);
  [[nodiscard]] pool::SlotResources& remainder_of(CandidateId candidate);

  const Inputs& inputs_;
  const CycleAds& ads_;
  const plan::Questions& questions_;
  kernels::SlotSet carvable_;
  kernels::SlotSet carved_;
  pool::RequestEvaluator requests_;
  std::vector<std::optional<pool::SlotResources>> remainders_;  // Of the carvable candidates.
  bool can_put_off_tests_ = false;
  std::optional<CarvingSizes> sizes_;
  ads::AdList moving_jobs_;
  ads::AdList moving_slots_;
  std::unique_ptr<plan::Matrix> lasting_clauses_;
  /// By job, a class within which all rank a slot alike. Empty if a rank reads usage.
  std::vector<std::uint32_t> rankers_;
  std::map<std::uint32_t, std::vector<kernels::Ranked>> keys_;  // By such a class and candidate, until it is carved.
  std::optional<plan::EquivalenceClasses> weighing_classes_;
  AutoclusterId weighed_job_{};
  std::unordered_map<std::uint32_t, DynamicSlotSize> weighed_sizes_;  // For that job, by class.
  std::size_t reference_pairs_ = 0;
};

}  // namespace updraft::negotiation
