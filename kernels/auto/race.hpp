#pragma once

#include <algorithm>

#include "kernels/backend.hpp"
#include "kernels/problem.hpp"

namespace updraft::kernels {

/// Measures both back ends on one problem, and says which should go on with it.
///
/// A pace is the time taken for each filter and call that is asked for the first time. So it allows for a back end's
/// threads, for the tests that it shares, and for the rows that it has to be asked for again.
class Race {
 public:
  /// About what it takes to start CUDA and to end it again.
  static constexpr Duration kDeviceStart{0.5};
  /// Enough to tell a pace.
  static constexpr Duration kSample{0.01};

  explicit Race(const Problem& problem);

  void note(FilterId filter);
  void note(Range calls);
  /// The time for what has been noted since the last lap.
  void end_lap(Duration taken);

  /// What the CPU has spent beyond its sample, which a device that was ready could have spared.
  [[nodiscard]] Duration spent_for_want_of_a_device() const { return std::max(cpu_.taken - kSample, Duration()); }
  [[nodiscard]] bool repays_starting_a_device() const;
  [[nodiscard]] bool repays_trying_a_device() const;

  /// The laps from here on are the device's.
  void hand_over() { is_handed_over_ = true; }
  [[nodiscard]] bool device_has_lost() const { return has_lost_; }

 private:
  struct Record {
    Duration taken{};
    double done = 0;
  };

  [[nodiscard]] Duration left_for_the_cpu() const;

  const Problem& problem_;
  std::vector<bool> asked_filters_;
  std::vector<bool> asked_calls_;
  std::size_t noted_ = 0;
  Record cpu_;
  Record device_;
  bool is_handed_over_ = false;
  bool has_lost_ = false;
};

}  // namespace updraft::kernels
