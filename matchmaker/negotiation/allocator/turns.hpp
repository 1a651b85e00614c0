#pragma once

#include "matchmaker/negotiation/allocator/allocator.hpp"

namespace updraft::negotiation {

/// A submitter at one schedd, in a list of those to be served.
struct SubmitterEntry {
  SubmitterId account;
  pool::SubmitterAtSchedd at_schedd;
  std::int64_t lowest_priority = at_schedd.job_priority;  ///< The lowest `JobPrio` that its turns serve.

  [[nodiscard]] bool covers(const pool::Request& request) const {
    return request.schedd == at_schedd.schedd && request.job_priority <= at_schedd.job_priority &&
           request.job_priority >= lowest_priority && request.exclusion == pool::Exclusion::kNone;
  }
};

[[nodiscard]] std::vector<SubmitterEntry> all_entries(const pool::Demand& demand);

struct TurnTerms {
  Limits limits;
  double room;   ///< Below the ceiling.
  bool lenient;  ///< Past its limit, the submitter may still take slots that prefer its jobs.
  std::optional<policy::GroupId> group;
  double quota;  ///< Of that group.
};

/// In a turn, one submitter goes through its requests for as long as its limits allow.
class Turns {
 public:
  explicit Turns(Allocator& allocator) : allocator_(allocator), rejected_in_turn_(inputs_.demand.ads.size()) {}

  /// Takes what the submitter gets from `pie`. True if it might take more in a later spin.
  bool take(const SubmitterEntry& entry, const TurnTerms& terms, double& pie);

  [[nodiscard]] const SlotPicker& picker() const { return *allocator_.picker; }

 private:
  struct Turn;

  /// False if the turn ends.
  bool serve(Turn& turn, std::uint32_t request);
  [[nodiscard]] bool must_end(Turn& turn) const;
  void charge(Turn& turn, Match& match);

  Allocator& allocator_;
  const Inputs& inputs_ = allocator_.inputs;
  std::vector<std::uint32_t> rejected_in_turn_;  // By ad.
  std::uint32_t turn_ = 0;
};

}  // namespace updraft::negotiation
