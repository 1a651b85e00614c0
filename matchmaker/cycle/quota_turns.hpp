#pragma once

#include "matchmaker/cycle/claimants.hpp"
#include "matchmaker/cycle/turns.hpp"

namespace updraft::cycle {

/// Hands out a partition's free offers by a share tree or by targets.
///
/// Each leaf is served up to its quota, in the order of its weight, and odd slots go to those furthest below theirs.
/// When a leaf has nothing more that fits, the partition is divided again without it, so no usable slot idles.
void serve_by_quotas(const Inputs& inputs, const PartitionInputs& partition, Claimants& claimants, Turns& turns);

}  // namespace updraft::cycle
