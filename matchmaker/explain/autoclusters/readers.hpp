#pragma once

#include <map>
#include <set>

#include "host/plan/sides.hpp"
#include "matchmaker/policy/policy.hpp"

namespace updraft::explain {

/// By a job's attribute in lower case, what refers to it: a slot's attribute, a knob, or "the job's X".
using Readers = std::map<std::string, std::set<std::string>>;

/// Follows the references from both sides' `Requirements` and `Rank`, from the knobs, and from the jobs' `significant`
/// attributes.
[[nodiscard]] Readers readers_in(const plan::MatchInputs& match_inputs, const policy::Policy& policy,
                                 std::span<const classad::Name> significant);

}  // namespace updraft::explain
