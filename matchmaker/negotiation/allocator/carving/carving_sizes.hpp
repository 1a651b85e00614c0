#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

#include "matchmaker/negotiation/inputs.hpp"
#include "matchmaker/pool/resources/slot_resources.hpp"

namespace updraft::negotiation {

/// Tells by arithmetic whether a slot with a consumption policy has room for a job, and what the match would weigh.
///
/// Slots mostly have the same policy and the same weight, which read few of their resources. So those are evaluated
/// once for all slots that they cannot tell apart.
class CarvingSizes {
 public:
  /// `remainders` are by candidate, and only the carvable have one.
  CarvingSizes(const Inputs& inputs, const plan::MatchInputs& ads,
               std::span<const std::optional<pool::SlotResources>> remainders);

  /// False if a policy or a weight reads usage or single devices. Then `weight_of` must not be called.
  [[nodiscard]] bool can_tell() const { return by_policy_.can_tell && by_weight_.can_tell; }
  /// What the slot's policy would take, in the order of its resources. It lives until the next call.
  [[nodiscard]] std::span<const double> wanted_by(plan::Pair pair, const pool::SlotResources& remainder) {
    return wanted(pair, remainder).amounts;
  }
  /// Sets of slots whose policies give the same for every job. Empty if that changes as they are carved, or if there
  /// would be many.
  [[nodiscard]] std::span<const kernels::SlotSet> alike_for_good() const { return alike_for_good_; }
  /// No match weighs more.
  [[nodiscard]] double heaviest() const { return can_tell() ? heaviest_ : HUGE_VAL; }
  /// Nothing if the amounts that are free do not suffice. It does not look at single devices.
  [[nodiscard]] std::optional<double> weight_of(plan::Pair pair, const pool::SlotResources& remainder);
  void note_carving(CandidateId candidate, const pool::SlotResources& remainder);

 private:
  /// Numbers the slots so that those with one number give the same value for some expressions.
  struct States {
    bool can_tell = true;
    std::vector<bool> reads_amount;  ///< By resource of the pool.
    std::vector<std::uint32_t> at_first;
    std::vector<std::uint32_t> of_candidate;
    std::map<std::pair<std::uint32_t, std::vector<double>>, std::uint32_t> numbers;
  };

  /// Each is for what was last asked in one state.
  struct Wanted {
    std::uint32_t job = UINT32_MAX;
    std::vector<double> amounts;
    std::uint32_t for_weight = 0;  ///< Numbers the amounts that the weight reads.
  };
  struct Fall {
    std::uint32_t wanted = UINT32_MAX;
    double weight = 0;
  };

  [[nodiscard]] States states_for(std::span<const classad::Name> names, const classad::Expr* more) const;
  void update(States& states, CandidateId candidate, const pool::SlotResources& remainder) const;
  [[nodiscard]] std::vector<double> read_by(const States& states, std::uint32_t candidate,
                                            std::span<const double> amounts) const;
  void group_alike(std::span<const std::optional<pool::SlotResources>> remainders);
  [[nodiscard]] const Wanted& wanted(plan::Pair pair, const pool::SlotResources& remainder);
  [[nodiscard]] double weight_with(std::uint32_t candidate, const pool::SlotResources& remainder);
  [[nodiscard]] double fall_of_weight(std::uint32_t candidate, const pool::SlotResources& remainder,
                                      const Wanted& wanted);

  const Inputs& inputs_;
  plan::MatchInputs ads_;
  pool::RequestEvaluator evaluator_;
  States by_policy_;
  States by_weight_;
  std::vector<Wanted> wanted_;  // By state of `by_policy_`.
  std::vector<Fall> falls_;     // By state of `by_weight_`.
  std::map<std::vector<double>, std::uint32_t> weighed_amounts_;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, double> known_falls_;  // By state and amounts.
  std::vector<kernels::SlotSet> alike_for_good_;
  double heaviest_ = 0;
};

}  // namespace updraft::negotiation
