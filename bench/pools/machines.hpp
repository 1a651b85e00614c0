// Slot ads as a startd sends them, before a site's policy is added.
#pragma once

#include "bench/pools/submitters.hpp"

namespace updraft::bench {

inline constexpr std::size_t kKbInGb = 1'048'576;

struct Resources {
  std::size_t cores;
  std::size_t memory;  ///< In MB.
  std::size_t disk;    ///< In kB.
};

/// From 16 to 128 cores, with 2 to 8 GB for each.
[[nodiscard]] Resources server_size(Draws& dice);

/// Each is free, starts any job that fits, and is the only slot of the host `node<number>.example.org`.
[[nodiscard]] Ad static_slot(Writer& pool, std::size_t number, Resources size);
[[nodiscard]] Ad partitionable_slot(Writer& pool, std::size_t number, Resources size);

/// Makes a partitionable slot one that the negotiator carves.
void add_consumption_policy(Ad& slot, std::size_t memory_step);

/// What a slot says while it runs a job of this submitter's, which began up to two days ago.
[[nodiscard]] Ad claim_of(Writer& pool, const Submitter& holder);

struct Child {
  Resources size;
  Ad claim;
};

/// Adds a partitionable slot of this whole size, less a dynamic slot for each child. Children are left out that do not
/// fit into the slot, or for which the pool has no room.
void add_family(Writer& pool, Ad parent, Resources whole, const std::vector<Child>& children);

}  // namespace updraft::bench
