// How a pool is divided among groups: quotas downwards, then each round's allocations with their surplus.
#pragma once

#include <span>
#include <vector>

#include "matchmaker/policy/policy.hpp"

namespace updraft::negotiation {

struct GroupQuota {
  double subtree = 0;  ///< For the group and all below it.
  double own = 0;      ///< For its own submitters.
};

/// By group.
[[nodiscard]] std::vector<GroupQuota> assign_quotas(const policy::Policy& policy, double pool_weight);

struct Allocation {
  double allocated = 0;
  double unmet = 0;
};

/// By group: what it may use of its own quota and of others' surplus. Without slot weights, whole slots.
[[nodiscard]] std::vector<Allocation> allocate(const policy::Policy& policy, std::span<const GroupQuota> quotas,
                                               std::span<const double> demands);

}  // namespace updraft::negotiation
