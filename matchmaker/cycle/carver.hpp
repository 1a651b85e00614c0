#pragma once

#include <unordered_map>

#include "matchmaker/cycle/cycle_ads.hpp"
#include "matchmaker/cycle/grant_sizes.hpp"
#include "matchmaker/snapshot/slot_resources.hpp"

namespace updraft::cycle {

/// What a job would take of a slot that has a consumption policy.
struct Carving {
  snapshot::DynamicSlot taken;
  double weight = 0;  ///< The fall in the slot's weight.
  double cores = 0;
};

/// Weighs pieces of partitionable slots, and carves those that have a consumption policy.
///
/// A carved slot's ad differs from what the plan saw, so this runs on the reference evaluator. To keep that short, it
/// evaluates a job once for all slots that it cannot tell apart.
class Carver {
 public:
  Carver(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions);

  /// The offers that have a consumption policy.
  [[nodiscard]] const kernels::SlotSet& carvable() const { return carvable_; }
  /// Those of them that a match has changed, so that the plan's ranks no longer hold for them.
  [[nodiscard]] const kernels::SlotSet& carved() const { return carved_; }

  /// Gives `take(offer, weight)` each carvable offer of which the job matches what is left.
  void for_each_match(AutoclusterId job, const std::function<void(OfferId, double)>& take);
  /// Nothing if the job does not match what is left of a carvable slot.
  [[nodiscard]] std::optional<Carving> try_carving(plan::Pair pair);
  void carve(OfferId offer, const Carving& carving);
  /// The keys of what is left of a carvable slot.
  [[nodiscard]] kernels::Ranked ranked(plan::Pair pair);

  /// What the job requests of a plain partitionable slot.
  [[nodiscard]] Piece piece(plan::Pair pair);
  /// How many such jobs the cores and memory of what is left of any slot would hold.
  [[nodiscard]] std::int64_t jobs_in_slot(plan::Pair pair);

  [[nodiscard]] std::size_t reference_pairs() const { return reference_pairs_; }

 private:
  template <class Use>
  auto with_remainder(plan::Pair pair, const Use& use);
  [[nodiscard]] plan::Partition slots_alike(std::span<const classad::Name> names) const;
  [[nodiscard]] snapshot::SlotResources& remainder_of(OfferId offer);

  const Inputs& inputs_;
  const CycleAds& ads_;
  const plan::Questions& questions_;
  kernels::SlotSet carvable_;
  kernels::SlotSet carved_;
  snapshot::RequestEvaluator requests_;
  std::unordered_map<std::uint32_t, snapshot::SlotResources> remainders_;  // Of the carvable offers that were tried.
  /// By offer: equal where a job's match and carving must be equal. Carving moves an offer to another state.
  std::vector<std::uint32_t> states_;
  std::map<std::pair<std::uint32_t, snapshot::DynamicSlot>, std::uint32_t> state_after_;
  std::uint32_t state_count_ = 0;
  std::optional<plan::Partition> weighing_classes_;
  AutoclusterId weighed_job_{};
  std::unordered_map<std::uint32_t, Piece> weighed_pieces_;  // For that job, by class.
  std::size_t reference_pairs_ = 0;
};

}  // namespace updraft::cycle
