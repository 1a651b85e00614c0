#pragma once

#include "matchmaker/cycle/cycle_ads.hpp"

namespace updraft::cycle {

/// Counts what matches take of each concurrency limit.
class Concurrency {
 public:
  Concurrency(const Inputs& inputs, const CycleAds& ads);

  /// Whether the job's `ConcurrencyLimits` needs a slot to give a string.
  [[nodiscard]] bool depends_on_slot(std::uint32_t job) const;

  /// The limit that a match would pass, if any. The slot matters only if `depends_on_slot`.
  [[nodiscard]] std::optional<std::string> exceeded_by(plan::Pair pair);
  void count(plan::Pair pair);

 private:
  const snapshot::ConcurrencyDemand& demand_of(plan::Pair pair);

  const Inputs& inputs_;
  const CycleAds& ads_;
  plan::ValueColumn limits_;  // Of each job, without a slot.
  snapshot::ConcurrencyDemand counts_;
  std::map<std::string, double> maxima_;
  std::map<std::string, snapshot::ConcurrencyDemand, std::less<>> demands_;  // By string.
  classad::Evaluator evaluator_;
};

}  // namespace updraft::cycle
