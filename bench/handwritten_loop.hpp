#pragma once

#include "host/plan/engine/matrix.hpp"

namespace updraft::bench {

/// The match of the fragmented shape as a loop over doubles, written for its expressions alone. No kernel that takes
/// any expression can be expected to test all pairs faster.
class HandwrittenLoop {
 public:
  explicit HandwrittenLoop(const plan::MatchInputs& match_inputs);

  [[nodiscard]] std::size_t count_matches(kernels::Workers& workers) const;

  struct Columns {
    std::vector<double> cpus, memory, disk;
    std::vector<double> work;  ///< Of a job. Of a slot, its speed.
    std::vector<double> seconds{};
  };

 private:
  Columns jobs_;
  Columns slots_;
};

}  // namespace updraft::bench
