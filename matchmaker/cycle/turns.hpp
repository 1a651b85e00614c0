#pragma once

#include "matchmaker/cycle/slot_picker.hpp"

namespace updraft::cycle {

/// A seat in a list of those to be served.
struct Entrant {
  AccountId account;
  snapshot::Seat seat;
  std::int64_t lowest_priority = seat.job_priority;  ///< Its turns take the jobs from `seat.job_priority` down to this.

  [[nodiscard]] bool covers(const snapshot::Request& request) const {
    return request.schedd == seat.schedd && request.job_priority <= seat.job_priority &&
           request.job_priority >= lowest_priority && request.bar == snapshot::Bar::kNone;
  }
};

[[nodiscard]] std::vector<Entrant> all_entrants(const snapshot::Demand& demand);

struct TurnTerms {
  Limits limits;
  double room;   ///< Below the ceiling.
  bool lenient;  ///< Past its limit, the submitter may still take slots that prefer its jobs.
  std::optional<policy::GroupId> group;
  double quota;  ///< Of that group.
};

/// Goes through a submitter's requests for as long as its limits allow, and keeps the record of a cycle.
class Turns {
 public:
  Turns(const Inputs& inputs, Accounts& accounts, SlotPicker& picker);

  /// Takes what the submitter gets from `pie`. True if it might take more in a later spin.
  bool take(const Entrant& entrant, const TurnTerms& terms, double& pie);

  [[nodiscard]] bool any_offer() const { return picker_.any_offer(); }
  [[nodiscard]] bool any_partitionable_offer() const { return picker_.any_partitionable_offer(); }

  [[nodiscard]] std::vector<Grant> take_grants() { return std::move(grants_); }
  [[nodiscard]] JobsLeft take_jobs_left() { return std::move(jobs_left_); }
  /// Why a request's ad was last rejected, unless it has had a match since.
  [[nodiscard]] const std::optional<Refusal>& refusal_of(std::uint32_t ad) const { return refusals_[ad]; }

 private:
  struct Turn;

  /// False if the turn ends.
  bool serve(Turn& turn, std::uint32_t request);
  [[nodiscard]] bool must_end(Turn& turn) const;
  void set_budget(const Turn& turn, Grant& grant);
  void grant(Turn& turn, std::uint32_t request, const Choice& choice);

  const Inputs& inputs_;
  Accounts& accounts_;
  SlotPicker& picker_;
  JobsLeft jobs_left_;
  std::vector<std::optional<Refusal>> refusals_;  // By ad.
  std::vector<std::uint32_t> rejected_in_turn_;   // By ad.
  std::uint32_t turn_ = 0;
  std::vector<Grant> grants_;
};

}  // namespace updraft::cycle
