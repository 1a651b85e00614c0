#pragma once

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::negotiation {

/// Adds to a cycle's matches where each submitter and group stands, and a rejection for each ad that has jobs `left`.
/// `refusals` are by ad.
void record_outcomes(const Inputs& inputs, const JobsLeft& left, std::span<const Refusal> refusals,
                     Decisions& decisions);

}  // namespace updraft::negotiation
