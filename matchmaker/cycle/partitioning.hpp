#pragma once

#include <unordered_map>

#include "matchmaker/cycle/cycle_ads.hpp"

namespace updraft::cycle {

/// What a job would take of a slot that has a consumption policy.
struct Carving {
  std::vector<double> amounts;  ///< By the offer's carved resources.
  std::vector<double> remainder;
  double weight = 0;  ///< The fall in the slot's weight.
  double cores = 0;
};

/// Weighs pieces of partitionable slots, and carves those that have a consumption policy.
/// A carved slot's ad differs from what the plan saw, so all of this runs on the reference evaluator.
class Partitioning {
 public:
  Partitioning(const Inputs& inputs, const CycleAds& ads, const plan::Questions& questions);

  /// The offers that have a consumption policy.
  [[nodiscard]] const kernels::SlotSet& carvable() const { return carvable_; }

  /// Nothing if the job does not match what is left of a carvable slot.
  [[nodiscard]] std::optional<Carving> try_carving(plan::Pair pair);
  void carve(std::uint32_t offer, const Carving& carving);
  /// The keys of what is left of a carvable slot.
  [[nodiscard]] kernels::Ranked ranked(plan::Pair pair);

  /// The weight of a slot of just the size that the job requests of a plain partitionable slot.
  [[nodiscard]] double weight_of_piece(plan::Pair pair);

  [[nodiscard]] std::size_t reference_pairs() const { return reference_pairs_; }

 private:
  template <class Use>
  auto with_remainder(plan::Pair pair, const Use& use);
  [[nodiscard]] double weight_of(const classad::Ad& slot);
  [[nodiscard]] classad::Value value_of(const classad::Name& name, const classad::Ad& my, const classad::Ad& target);
  [[nodiscard]] plan::Partition slots_by_weighing() const;

  const Inputs& inputs_;
  const CycleAds& ads_;
  const plan::Questions& questions_;
  kernels::SlotSet carvable_;
  classad::Evaluator evaluator_;
  std::unordered_map<std::uint32_t, std::vector<double>> remainders_;  // Of the offers that have been carved.
  std::optional<plan::Partition> weighing_classes_;
  std::uint32_t weighed_job_ = 0;
  std::unordered_map<std::uint32_t, double> piece_weights_;  // For that job, by class.
  std::size_t reference_pairs_ = 0;
};

}  // namespace updraft::cycle
