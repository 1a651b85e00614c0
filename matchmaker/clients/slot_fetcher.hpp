// The slots of a running pool.
#pragma once

#include "matchmaker/clients/queries.hpp"
#include "matchmaker/policy/policy.hpp"

namespace updraft::clients {

/// Fetches all slots that have a name.
class SlotFetcher {
 public:
  /// With a policy, only what a cycle under it needs, which spares most of the bytes.
  [[nodiscard]] ads::AdList fetch(const AdSource& collector, const policy::Policy* policy);

 private:
  /// In such a pool, what even the running slots require of jobs splits autoclusters, and so orders the matches.
  bool has_consumption_policies_ = false;
};

struct ClaimedSlot {
  std::string name;  ///< With its address, as the accountant spells it.
  std::int64_t since;
};

/// By submitter.
using ClaimedSlots = std::map<std::string, std::vector<ClaimedSlot>>;

[[nodiscard]] ClaimedSlots claimed_slots(const ads::AdList& slots);

}  // namespace updraft::clients
