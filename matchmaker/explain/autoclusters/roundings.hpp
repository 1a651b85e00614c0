#pragma once

#include "host/plan/engine/matrix.hpp"
#include "matchmaker/explain/autoclusters/splitters.hpp"

namespace updraft::explain {

/// A way to round numbers up, so that more jobs agree.
struct Rounding {
  enum class Kind : bool { kPercent, kStep };

  struct Attribute {
    std::string_view name;
    double size;  ///< Of `SCHEDD_ROUND_ATTR_*` in percent, or the step of `quantize`.
  };

  Kind kind;
  std::vector<Attribute> attributes;
  std::size_t autoclusters;
  std::uint64_t matches = 0;  ///< Pairs of an idle job and a slot on offer, before.
  std::uint64_t matches_lost = 0;
  std::uint64_t jobs_stranded = 0;  ///< That lose their last match.
};

/// Of each kind, the finest rounding that removes 90 % as many autoclusters as the coarsest. None that would strand
/// a tenth of the jobs. `match_inputs` has the idle jobs and the candidates, without moving attributes.
[[nodiscard]] std::vector<Rounding> roundings_for(const SplitTable& table, std::span<const Splitting> singles,
                                                  const plan::MatchInputs& match_inputs, const plan::Engine& engine);

}  // namespace updraft::explain
