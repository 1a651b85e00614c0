#pragma once

#include <map>

#include "host/plan/engine/matrix.hpp"
#include "matchmaker/explain/repairs.hpp"

namespace updraft::explain {

struct Suggestion {
  std::vector<Repair> repairs;
  std::map<std::string, std::string> attributes{};  ///< The job's new expressions that they come to.
  kernels::SlotSet matching{};                      ///< The slots that the changed job matches.
};

/// The few smallest changes to the one job with which it matches one of the `wanted` slots, the smallest
/// first. Each has been evaluated against all slots.
[[nodiscard]] std::vector<Suggestion> suggestions_for(const plan::MatchInputs& match_inputs, const Funnel& funnel,
                                                      const kernels::SlotSet& wanted, const plan::Engine& engine);

}  // namespace updraft::explain
