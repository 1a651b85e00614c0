// Looks inside a clause that no slot passes, and inside the `countMatches` with which a job selects GPUs.
#pragma once

#include <string>

#include "host/plan/sides.hpp"

namespace updraft::explain {

/// Whether an expression evaluates its first argument inside each ad of a list.
[[nodiscard]] bool looks_into_devices(const classad::Expr& expr);

/// Says what is wrong inside a clause of the only job, such as "`Capability >= 9.0` is true of no card, and the best
/// has 8.0". Empty if the clause itself says it best.
[[nodiscard]] std::string look_inside(const classad::Expr& clause, const plan::MatchInputs& match_inputs);

}  // namespace updraft::explain
