#include "matchmaker/negotiation/leftovers/stop_rule.hpp"

#include <algorithm>
#include <numeric>

namespace updraft::negotiation {

StopRule::StopRule(Start start)
    : start_(std::move(start)),
      stop_(start_.budget > 0 ? start_.cores : 0),
      within_budget_(start_.cores),
      most_per_core_(start_.amounts.size()),
      largest_sure_need_(start_.amounts.size()) {}

void StopRule::add(const Jobs& jobs) {
  if (jobs.dynamic_size.cores > start_.cores || jobs.count <= 0) return;
  if (!(jobs.dynamic_size.cores >= 1)) {  // Counting cores cannot stop a job that takes weight but no core.
    add_unseen();
    return;
  }
  const double size = std::ceil(jobs.dynamic_size.cores);
  within_budget_ = std::min(within_budget_, jobs.dynamic_size.cores_within(start_.budget));
  cores_before_ += jobs.count * size;
  common_step_ = std::gcd(common_step_, classad::truncate(size));
  // While a sure job is left, only it and those before it are picked.
  const double step = jobs.is_sure ? static_cast<double>(common_step_) : 1;
  const double first_too_many = std::ceil(std::max(in_reach_at_, within_budget_ - size + 1) / step) * step;
  const double last_pick = std::min(start_.cores, jobs.is_sure ? cores_before_ : HUGE_VAL) - size;
  if (first_too_many <= last_pick) stop_ = std::min(stop_, first_too_many);
  for (std::size_t i = 0; i < jobs.needs.size(); ++i)
    most_per_core_[i] = std::max(most_per_core_[i], jobs.needs[i] / size);
  if (jobs.is_sure) note_sure(jobs);
}

/// Later jobs come in reach when the sure ones may all have started, or one of them may no longer fit.
void StopRule::note_sure(const Jobs& jobs) {
  sure_cores_before_ += jobs.count * std::ceil(jobs.dynamic_size.cores);
  double shielded = sure_cores_before_ - start_.taken_elsewhere;
  for (std::size_t i = 0; i < jobs.needs.size(); ++i) {
    largest_sure_need_[i] = std::max(largest_sure_need_[i], jobs.needs[i]);
    if (largest_sure_need_[i] > 0)
      shielded = std::min(shielded, std::floor((start_.amounts[i] - largest_sure_need_[i]) / most_per_core_[i]) + 1);
  }
  in_reach_at_ = std::max(in_reach_at_, shielded);
}

}  // namespace updraft::negotiation
