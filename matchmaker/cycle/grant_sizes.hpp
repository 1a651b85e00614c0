// What the jobs of a grant take of its partitionable slot.
#pragma once

#include "matchmaker/cycle/inputs.hpp"

namespace updraft::cycle {

using snapshot::Piece;

/// Of the job of one of the submitter's requests.
[[nodiscard]] Piece piece_of(const Inputs& inputs, const Grant& grant, std::uint32_t request);

/// The weight of the slots that will be claimed on a grant, if the jobs stay as they are.
[[nodiscard]] double expected_weight(const Inputs& inputs, const Grant& grant);

}  // namespace updraft::cycle
