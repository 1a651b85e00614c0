#pragma once

#include "matchmaker/cycle/leftovers.hpp"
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

/// What one grant may have.
struct Room {
  enum class Fit : bool { kWithin, kFirstJobMayPass };

  ShareBounds share;
  Fit fit;
};

/// Goes through a submitter's requests for as long as its limits allow, and keeps the record of a cycle.
class Turns {
 public:
  /// It takes the jobs that get a slot from `left`.
  Turns(const Inputs& inputs, Accounts& accounts, SlotPicker& picker, Leftovers& leftovers, JobsLeft& left);

  /// Takes what the submitter gets from `pie`. True if it might take more in a later spin.
  bool take(const Entrant& entrant, const TurnTerms& terms, double& pie);

  /// One grant, which on a partitionable slot weighs just the jobs that it starts, and lives until the next call. Or
  /// why there is none, where `kSubmitterLimit` means that only the room is too small.
  [[nodiscard]] std::variant<const Grant*, Cause> take_one(AccountId submitter, std::uint32_t request,
                                                           const Room& room);

  /// For a request that `take_one` found too large for its room.
  void refuse(AccountId submitter, std::uint32_t request, Refusal refusal) {
    refusals_[ad_of(submitter, request)] = std::move(refusal);
  }

  [[nodiscard]] bool any_offer() const { return picker_.any_offer(); }
  [[nodiscard]] bool any_partitionable_offer() const { return picker_.any_partitionable_offer(); }

  [[nodiscard]] std::vector<Grant> take_grants() { return std::move(grants_); }

  /// Why a request's ad was last rejected, unless it has had a match since.
  [[nodiscard]] const std::optional<Refusal>& refusal_of(std::uint32_t ad) const { return refusals_[ad]; }

 private:
  struct Turn;

  [[nodiscard]] std::uint32_t ad_of(AccountId submitter, std::uint32_t request) const {
    return inputs_.demand.submitters[submitter].requests[request].ad;
  }
  /// False if the turn ends.
  bool serve(Turn& turn, std::uint32_t request);
  [[nodiscard]] bool must_end(Turn& turn) const;
  /// `most` is what a quota leaves, if there is one.
  void set_budget(Grant& grant, std::optional<double> most);
  void record(const Grant& grant);
  void grant(Turn& turn, std::uint32_t request, const Choice& choice);

  const Inputs& inputs_;
  Accounts& accounts_;
  SlotPicker& picker_;
  Leftovers& leftovers_;
  JobsLeft& jobs_left_;
  std::pair<AccountId, double> last_room_{kNobody, 0};  // Of `take_one`.
  std::vector<std::optional<Refusal>> refusals_;        // By ad.
  std::vector<std::uint32_t> rejected_in_turn_;         // By ad.
  std::uint32_t turn_ = 0;
  std::vector<Grant> grants_;
};

}  // namespace updraft::cycle
