// What the jobs of a match take of its partitionable slot.
#pragma once

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::negotiation {

using pool::DynamicSlotSize;

/// Of the job of one of the submitter's requests.
[[nodiscard]] DynamicSlotSize dynamic_size_of(const Inputs& inputs, const Match& match, std::uint32_t request);

/// The weight of the slots that will be claimed on a match, if the jobs stay as they are.
[[nodiscard]] double expected_weight(const Inputs& inputs, const Match& match);

}  // namespace updraft::negotiation
