#pragma once

#include <unordered_map>

#include "matchmaker/negotiation/allocator/carving/carved_plan.hpp"
#include "matchmaker/negotiation/allocator/carving/carving_sizes.hpp"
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
/// `CarvingSizes` tells what a job would take, and `CarvedPlan` whether it then matches and how it ranks the slot. The
/// reference evaluator takes the pairs of which they cannot tell.
class Carver {
 public:
  Carver(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions, const plan::Engine& engine);

  /// The candidates that have a consumption policy.
  [[nodiscard]] const kernels::SlotSet& carvable() const { return carvable_; }
  /// Those of them that a match has changed, so that the plan's ranks no longer hold for them.
  [[nodiscard]] const kernels::SlotSet& carved() const { return carved_; }

  /// The carvable candidates of which the job matches what is left.
  [[nodiscard]] kernels::SlotSet matching(AutoclusterId job);
  /// The same and maybe some more, at less cost.
  [[nodiscard]] kernels::SlotSet prospects(AutoclusterId job) { return prospects_and_doubts(job).slots; }
  /// No match weighs more.
  [[nodiscard]] double heaviest() const { return sizes_ ? sizes_->heaviest() : HUGE_VAL; }
  /// What a match would weigh. Nothing if the job has no room.
  [[nodiscard]] std::optional<double> weight_of(plan::Pair pair);
  /// Whether a test of a slot will give the same later, until that slot is carved. It may not if it reads usage.
  [[nodiscard]] bool can_put_off_tests() const { return can_put_off_tests_; }
  /// Nothing if the job does not match what is left of a carvable slot.
  [[nodiscard]] std::optional<Carving> try_carving(plan::Pair pair);
  void carve(CandidateId candidate, const Carving& carving);
  /// The keys of what is left of a carvable slot.
  [[nodiscard]] kernels::Ranked ranked(plan::Pair pair);
  /// The best `most` of some carvable slots, with their keys. Nothing unless the kernels can tell, and will tell the
  /// same later for slots that have not been carved since.
  [[nodiscard]] std::optional<std::vector<kernels::Ranked>> best(AutoclusterId job, const kernels::SlotSet& among,
                                                                 std::size_t most);

  /// What the job requests of a plain partitionable slot.
  [[nodiscard]] DynamicSlotSize dynamic_size(plan::Pair pair);
  /// How many such jobs the cores and memory of what is left of any slot would hold.
  [[nodiscard]] std::int64_t jobs_in_slot(plan::Pair pair);

  [[nodiscard]] std::size_t reference_pairs() const { return reference_pairs_; }

 private:
  struct Prospects {
    kernels::SlotSet slots;
    kernels::SlotSet doubtful;  ///< The others match.
  };

  [[nodiscard]] Prospects prospects_and_doubts(AutoclusterId job);
  [[nodiscard]] CarvedPlan::Wanted wanted_by(plan::Pair pair);
  /// Whether amounts are all that matters to it, so that it is taken wherever it has room.
  [[nodiscard]] bool is_plain(CarvedPlan::Wanted wanted) const;
  [[nodiscard]] std::optional<Carving> carving_by_reference(plan::Pair pair);
  template <class Use>
  auto with_remainder(plan::Pair pair, const Use& use);
  [[nodiscard]] plan::EquivalenceClasses slots_alike() const;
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
  std::unique_ptr<CarvingSizes> sizes_;
  std::unique_ptr<CarvedPlan> plan_;
  std::vector<bool> has_devices_;  // By resource of the pool.
  /// By job, a class within which all rank a slot alike. Empty if a rank reads usage.
  std::vector<std::uint32_t> rankers_;
  std::map<std::uint32_t, std::vector<kernels::Ranked>> keys_;  // By such a class and candidate, until it is carved.
  std::optional<plan::EquivalenceClasses> weighing_classes_;
  AutoclusterId weighed_job_{};
  std::unordered_map<std::uint32_t, DynamicSlotSize> weighed_sizes_;  // For that job, by class.
  std::size_t reference_pairs_ = 0;
};

}  // namespace updraft::negotiation
