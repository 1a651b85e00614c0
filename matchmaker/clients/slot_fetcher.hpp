// The slots of a running pool.
#pragma once

#include "matchmaker/clients/queries.hpp"
#include "matchmaker/policy/policy.hpp"

namespace updraft::clients {

/// What a collector is asked for its slots.
class SlotQuery {
 public:
  /// With a policy, only what a cycle under it needs, which spares most of the bytes.
  void follow(const policy::Policy* policy);
  /// True if the answer shows that more is needed, so that the collector must be asked again.
  [[nodiscard]] bool learn_from(const ads::AdList& slots, const policy::Policy* policy);

  [[nodiscard]] const std::string& constraint() const { return constraint_; }
  /// An expression that gives the names that are wanted of each ad, or no name for all.
  [[nodiscard]] const std::string& projection() const { return projection_; }
  [[nodiscard]] cedar::WireAd for_all_slots() const;

 private:
  std::string constraint_;
  std::string projection_;
  /// In such a pool, what even the running slots require of jobs splits autoclusters, and so orders the matches.
  bool has_consumption_policies_ = false;
};

/// All slots that have a name, with what `SlotQuery` asks for.
[[nodiscard]] ads::AdList fetch_slots(const AdSource& collector, const policy::Policy* policy);

struct ClaimedSlot {
  std::string name;  ///< With its address, as the accountant spells it.
  std::int64_t since;
};

/// By submitter.
using ClaimedSlots = std::map<std::string, std::vector<ClaimedSlot>>;

[[nodiscard]] ClaimedSlots claimed_slots(const ads::AdList& slots);

}  // namespace updraft::clients
