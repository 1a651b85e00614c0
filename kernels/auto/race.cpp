#include "kernels/auto/race.hpp"

#include <utility>

namespace updraft::kernels {

Race::Race(const Problem& problem)
    : problem_(problem), asked_filters_(problem.filters.size()), asked_calls_(problem.calls.size()) {}

void Race::note(FilterId filter) {
  const auto index = static_cast<std::size_t>(filter);
  if (asked_filters_[index]) return;
  asked_filters_[index] = true;
  noted_ += 1 + problem_.filters[index].own.count;
}

void Race::note(Range calls) {
  if (calls.count == 0 || asked_calls_[calls.first]) return;
  asked_calls_[calls.first] = true;
  noted_ += calls.count;
}

/// The paces are compared once, since later rounds of a cycle ask for nothing new. After that, the device loses only by
/// taking longer than all that was left would have taken the CPU.
void Race::end_lap(Duration taken) {
  Record& record = is_handed_over_ ? device_ : cpu_;
  const bool is_judged = device_.taken >= kSample;
  record.taken += taken;
  record.done += static_cast<double>(std::exchange(noted_, 0));
  if (!is_judged && device_.taken >= kSample) has_lost_ = device_.taken * cpu_.done > cpu_.taken * device_.done;
  has_lost_ = has_lost_ || device_.taken > left_for_the_cpu();
}

Duration Race::left_for_the_cpu() const {
  const auto all = static_cast<double>(problem_.filters.size() + problem_.calls.size());
  return cpu_.taken * (all - cpu_.done) / std::max(cpu_.done, 1.0);
}

/// A start that ends after the work holds up the process, and limits may end a cycle long before its last job. So it
/// takes a long sample, and a margin.
bool Race::repays_starting_a_device() const {
  return cpu_.taken >= kDeviceStart / 2 && left_for_the_cpu() >= 2 * kDeviceStart;
}

bool Race::repays_trying_a_device() const {
  return !is_handed_over_ && cpu_.taken >= kSample && left_for_the_cpu() >= 2 * kSample;
}

}  // namespace updraft::kernels
