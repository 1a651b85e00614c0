#pragma once

#include <unordered_map>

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
/// A carved slot's ad differs from what the plan saw, so this runs on the reference evaluator. To keep that short, it
/// evaluates a job once for all slots that it cannot tell apart.
class Carver {
 public:
  Carver(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions);

  /// The candidates that have a consumption policy.
  [[nodiscard]] const kernels::SlotSet& carvable() const { return carvable_; }
  /// Those of them that a match has changed, so that the plan's ranks no longer hold for them.
  [[nodiscard]] const kernels::SlotSet& carved() const { return carved_; }

  /// Gives `take(candidate, weight)` each carvable candidate of which the job matches what is left.
  void for_each_match(AutoclusterId job, const std::function<void(CandidateId, double)>& take);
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
  [[nodiscard]] plan::EquivalenceClasses slots_alike(std::span<const classad::Name> names) const;
  [[nodiscard]] pool::SlotResources& remainder_of(CandidateId candidate);

  const Inputs& inputs_;
  const CycleAds& ads_;
  const plan::Questions& questions_;
  kernels::SlotSet carvable_;
  kernels::SlotSet carved_;
  pool::RequestEvaluator requests_;
  std::unordered_map<std::uint32_t, pool::SlotResources> remainders_;  // Of the carvable candidates that were tried.
  /// By candidate: equal where a job's match and carving must be equal. Carving moves a candidate to another state.
  std::vector<std::uint32_t> states_;
  std::map<std::pair<std::uint32_t, pool::DynamicSlot>, std::uint32_t> state_after_;
  std::uint32_t state_count_ = 0;
  std::optional<plan::EquivalenceClasses> weighing_classes_;
  AutoclusterId weighed_job_{};
  std::unordered_map<std::uint32_t, DynamicSlotSize> weighed_sizes_;  // For that job, by class.
  std::size_t reference_pairs_ = 0;
};

}  // namespace updraft::negotiation
