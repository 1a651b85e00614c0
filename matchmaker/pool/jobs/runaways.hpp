// Keeps one user's expression from holding up everybody's cycle.
#pragma once

#include "host/plan/sides.hpp"
#include "matchmaker/pool/jobs/demand.hpp"

namespace updraft::pool {

/// Of one evaluation with one slot. The longest real ones take some hundreds.
inline constexpr std::int64_t kMostStepsOfAJob = 50'000;

/// Tries those of the jobs' `attributes` that could take long on a few of the slots. For a job where one does, they
/// become `error`. It also finds those that refer to themselves, which end soon and are left as they are.
[[nodiscard]] std::vector<Runaway> defuse_runaways(ads::AdList& jobs, std::span<const classad::Name> attributes,
                                                   const ads::AdList& slots, classad::EvalGlobals globals);

/// The same for a demand, whose requests with a defused or malformed attribute are excluded.
void exclude_runaways(Demand& demand, std::span<const classad::Name> attributes, const ads::AdList& slots,
                      classad::EvalGlobals globals);

/// One for each of the first few.
[[nodiscard]] base::Diagnostics warnings_of(std::span<const Runaway> runaways, const ads::AdList& jobs);

}  // namespace updraft::pool
