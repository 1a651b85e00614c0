// Looks inside a clause that no slot passes, and inside the `countMatches` with which a job selects GPUs.
#pragma once

#include <optional>
#include <string>

#include "host/plan/sides.hpp"

namespace updraft::explain {

/// A part of a job's `RequireGPUs`, or the like, that no device passes.
struct UnmetByDevices {
  std::string clause;       ///< With the job's values filled in, such as `Capability >= 9.0`.
  std::string nearest{};    ///< For a bound, the device's value that comes nearest, such as 8.0.
  std::string undefined{};  ///< What it compares, if no device has that.
};

/// A comparison that is an error, since one side is a number and the other a string.
struct QuotedNumber {
  std::string comparison;
  std::string string;  ///< With its quotes.
};

struct InnerFindings {
  std::optional<UnmetByDevices> unmet;
  std::optional<QuotedNumber> quoted;
};

/// Whether an expression evaluates its first argument inside each ad of a list.
[[nodiscard]] bool looks_into_devices(const classad::Expr& expr);

/// `clause` belongs to the only job of `match_inputs`.
[[nodiscard]] InnerFindings look_inside(const classad::Expr& clause, const plan::MatchInputs& match_inputs);

}  // namespace updraft::explain
