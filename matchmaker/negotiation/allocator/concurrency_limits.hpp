#pragma once

#include "matchmaker/negotiation/allocator/cycle_ads.hpp"

namespace updraft::negotiation {

/// Counts what matches take of each concurrency limit.
class Concurrency {
 public:
  /// It adds to `counts`.
  Concurrency(const Inputs& inputs, const CycleAds& ads, pool::ConcurrencyDemand& counts);

  /// Whether the job's `ConcurrencyLimits` needs a slot to give a string.
  [[nodiscard]] bool depends_on_slot(AutoclusterId job) const;

  /// The limit that a match would pass, if any. The slot matters only if `depends_on_slot`.
  [[nodiscard]] std::optional<std::string> exceeded_by(plan::Pair pair);
  /// Drops the slots on which such a job would pass a limit, and names one of those limits.
  std::optional<std::string> drop_exceeding(AutoclusterId job, kernels::SlotSet& slots);
  void count(plan::Pair pair);

  [[nodiscard]] std::size_t reference_pairs() const { return reference_pairs_; }

 private:
  const pool::ConcurrencyDemand& demand_of(plan::Pair pair);
  const pool::ConcurrencyDemand& parsed(std::string_view limits);
  const plan::EquivalenceClasses& slot_classes();

  const Inputs& inputs_;
  const CycleAds& ads_;
  const ads::Column* column_;  // Of the jobs' limits. Null if none has any.
  plan::ValueColumn limits_;   // Of each job, without a slot.
  plan::ValueColumn slot_limits_;
  pool::ConcurrencyDemand& counts_;
  std::map<std::string, double> maxima_;
  std::map<std::string, pool::ConcurrencyDemand, std::less<>> demands_;  // By string.
  std::optional<plan::EquivalenceClasses> slot_classes_;                 // Slots on which each job has the same limits.
  classad::Evaluator evaluator_;
  std::size_t reference_pairs_ = 0;
};

}  // namespace updraft::negotiation
