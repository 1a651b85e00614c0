#pragma once

#include <unordered_map>

#include "kernels/slot_set.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::negotiation {

/// As in HTCondor, a turn's first match may exceed any positive limit: with a limit of 3, it may take a slot of 8.
[[nodiscard]] inline bool fits(double weight, double used, double limit) {
  return used + weight <= limit || (used <= 0 && limit > 0);
}

/// Finds all candidates whose weight fits at once, so that a limit costs no scan of the slots.
class WeightClasses {
 public:
  explicit WeightClasses(std::span<const pool::CandidateSlot> candidates);

  /// The result lives until the next call.
  [[nodiscard]] const kernels::SlotSet& fitting(double used, double limit);

  struct Divided {
    kernels::SlotSet fitting;
    kernels::SlotSet too_heavy;
  };
  /// Some candidates, by whether they fit. Most jobs get no slot, so the next mostly has the same answer. It lives
  /// until the next call of this function.
  [[nodiscard]] const Divided& divided(const kernels::SlotSet& slots, double used, double limit);

 private:
  std::span<const pool::CandidateSlot> candidates_;
  std::vector<double> weights_;                                 // Distinct and rising.
  std::unordered_map<std::size_t, kernels::SlotSet> lightest_;  // By how many weights they include.
  std::tuple<double, double, kernels::SlotSet> last_asked_;
  Divided last_divided_;
};

}  // namespace updraft::negotiation
