#pragma once

#include "matchmaker/negotiation/allocator/share_policy.hpp"

namespace updraft::negotiation {

/// HTCondor's own: groups by their quotas, and the submitters of each by effective priority.
class CondorPolicy final : public SharePolicy {
 public:
  [[nodiscard]] bool preempts_by_priority() const override { return true; }
  [[nodiscard]] ShareOutcome serve(Allocator& allocator, const PartitionInputs& partition) const override;
};

}  // namespace updraft::negotiation
