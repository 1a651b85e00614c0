#pragma once

#include "matchmaker/negotiation/allocator/share_policy.hpp"

namespace updraft::negotiation {

/// Hands out a partition's free slots by a share tree, or by Maui's targets, which are turned into one.
///
/// Each leaf is served up to its quota, and the slots that rounding leaves go to those furthest below theirs. When a
/// leaf has no more jobs that fit, the partition is divided again without it, so that no usable slot idles.
class TreePolicy final : public SharePolicy {
 public:
  [[nodiscard]] bool preempts_by_priority() const override { return false; }
  [[nodiscard]] ShareOutcome serve(Allocator& allocator, const PartitionInputs& partition) const override;
};

}  // namespace updraft::negotiation
