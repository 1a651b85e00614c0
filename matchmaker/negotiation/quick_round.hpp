#pragma once

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::negotiation {

/// Makes the matches that a cycle would, but only of free slots, and gives no reasons.
///
/// Between cycles, freed cores add up to holes that wide jobs can use. A round that gave each core to a small job would
/// close those holes. So a machine is left alone if fair share would rather give it to a job that does not fit yet.
[[nodiscard]] Decisions negotiate_quick_round(const Inputs& inputs, const plan::Engine& engine);

}  // namespace updraft::negotiation
