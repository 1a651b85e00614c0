#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::negotiation {

/// Finds where a schedd must stop claiming a slot's leftovers, so that no job that it might pick passes a budget.
///
/// A schedd can be told when to stop, but not which job to pick: it picks its first idle job that fits. With 5 cores of
/// budget left, 3 one-core jobs and then a four-core job, it must stop after 3 cores, since the fourth pick would
/// make 7. Positions are the cores that the schedd has taken of this slot since the match's first job.
class StopRule {
 public:
  /// What the match's first job leaves.
  struct Start {
    double cores;
    double budget;
    std::vector<double> amounts;  ///< Of each resource.
    double taken_elsewhere;       ///< The most cores of these jobs that other matches may start meanwhile.
  };

  /// Jobs that follow each other in the queue, and are alike.
  struct Jobs {
    DynamicSlotSize dynamic_size;
    std::span<const double> needs;  ///< Of each resource.
    double count;
    bool is_sure;  ///< They are picked whenever their needs fit.
  };

  explicit StopRule(Start start);

  /// In the schedd's order.
  void add(const Jobs& jobs);
  /// Jobs of any size may come next.
  void add_unseen() { stop_ = std::min(stop_, in_reach_at_); }
  /// Whether later jobs can change nothing.
  [[nodiscard]] bool is_settled() const { return in_reach_at_ >= stop_; }

  /// The schedd may claim again only while the slot has this many cores left.
  [[nodiscard]] double cores_to_go_on() const { return stop_ > 0 ? start_.cores - stop_ + 1 : HUGE_VAL; }

 private:
  void note_sure(const Jobs& jobs);

  Start start_;
  double stop_;                   // The first position at which a pick might pass the budget.
  double in_reach_at_ = 0;        // Of the next jobs.
  double within_budget_;          // Cores, if all were as heavy as the heaviest so far.
  std::int64_t common_step_ = 0;  // Divides all sizes so far.
  double cores_before_ = 0;
  double sure_cores_before_ = 0;
  std::vector<double> most_per_core_;
  std::vector<double> largest_sure_need_;
};

}  // namespace updraft::negotiation
