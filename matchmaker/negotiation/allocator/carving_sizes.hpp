#pragma once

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

  /// Each is for the job that last asked in one state.
  struct Wanted {
    std::uint32_t job = UINT32_MAX;
    std::vector<double> amounts;
  };
  struct Fall {
    std::uint32_t job = UINT32_MAX;
    std::uint32_t policy_state = 0;
    double weight = 0;
  };

  [[nodiscard]] States states_for(std::span<const classad::Name> names, const classad::Expr* more) const;
  void update(States& states, CandidateId candidate, const pool::SlotResources& remainder) const;
  [[nodiscard]] std::vector<double> read_by(const States& states, std::uint32_t candidate,
                                            std::span<const double> amounts) const;
  [[nodiscard]] std::vector<double> evaluate_wanted(plan::Pair pair, const pool::SlotResources& remainder);
  [[nodiscard]] double fall_of_weight(std::uint32_t candidate, const pool::SlotResources& remainder,
                                      const std::vector<double>& wanted);

  const Inputs& inputs_;
  plan::MatchInputs ads_;
  pool::RequestEvaluator evaluator_;
  States by_policy_;
  States by_weight_;
  std::vector<Wanted> wanted_;  // By state of `by_policy_`.
  std::vector<Fall> falls_;     // By state of `by_weight_`.
  std::map<std::pair<std::uint32_t, std::vector<double>>, double> known_falls_;
};

}  // namespace updraft::negotiation
