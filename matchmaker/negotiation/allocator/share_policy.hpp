#pragma once

#include "matchmaker/negotiation/allocator/allocator.hpp"
#include "matchmaker/negotiation/allocator/claimants.hpp"

namespace updraft::negotiation {

/// What a share policy tells of its work, beside the allocator's matches.
struct ShareOutcome {
  std::vector<double> group_limits{};  ///< By group, the most that it was allowed in the end. Empty without groups.
  std::map<SubmitterId, Entitlement> entitlements{};
  std::vector<shares::NodeShare> node_shares{};  ///< The partition's tree, if it has one and reasons are wanted.
};

/// Decides whose job is served next in one partition, and how much it may have.
class SharePolicy {
 public:
  SharePolicy() = default;
  SharePolicy(const SharePolicy&) = delete;
  SharePolicy& operator=(const SharePolicy&) = delete;
  virtual ~SharePolicy() = default;

  [[nodiscard]] virtual bool preempts_by_priority() const = 0;
  [[nodiscard]] virtual ShareOutcome serve(Allocator& allocator, const PartitionInputs& partition) const = 0;
};

}  // namespace updraft::negotiation
