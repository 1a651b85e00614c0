#pragma once

#include "matchmaker/cycle/slot_picker.hpp"

namespace updraft::cycle {

struct TurnTerms {
  Limits limits;
  double room;   ///< Below the ceiling.
  bool lenient;  ///< Past its limit, the submitter may still take slots that prefer its jobs.
  std::optional<policy::GroupId> group;
};

/// Goes through a submitter's requests for as long as its limits allow, and keeps the record of a cycle.
class Turns {
 public:
  Turns(const Inputs& inputs, Accounts& accounts, SlotPicker& picker);

  /// Takes what the submitter gets from `pie`. True if it might take more in a later spin.
  bool take(AccountId submitter, const TurnTerms& terms, double& pie);

  [[nodiscard]] bool any_offer() const { return picker_.any_offer(); }
  [[nodiscard]] bool any_partitionable_offer() const { return picker_.any_partitionable_offer(); }

  [[nodiscard]] std::vector<Grant> take_grants() { return std::move(grants_); }
  [[nodiscard]] const std::vector<std::uint32_t>& jobs_left(AccountId submitter) const { return jobs_left_[submitter]; }
  /// Why a request's ad was last rejected, unless it has had a match since.
  [[nodiscard]] const std::optional<Refusal>& refusal_of(std::uint32_t ad) const { return refusals_[ad]; }

 private:
  void grant(AccountId submitter, std::uint32_t request, const Choice& choice);

  const Inputs& inputs_;
  Accounts& accounts_;
  SlotPicker& picker_;
  std::vector<std::vector<std::uint32_t>> jobs_left_;  // By submitter and request.
  std::vector<std::optional<Refusal>> refusals_;       // By ad.
  std::vector<std::uint32_t> rejected_in_turn_;        // By ad.
  std::uint32_t turn_ = 0;
  std::vector<Grant> grants_;
};

}  // namespace updraft::cycle
