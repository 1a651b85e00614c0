#pragma once

#include "matchmaker/cycle/cycle.hpp"
#include "matchmaker/cycle/job_fates.hpp"

namespace updraft::explain {

/// A finished cycle that was asked for causes, with the ads that it came from.
struct Inquiry {
  const cycle::Inputs& inputs;
  const snapshot::Queue& queue;
  const cycle::Decisions& decisions;
  const cycle::JobFates& fates;
  const ads::AdList& jobs;
  const ads::AdList& slots;  ///< Before the slot constraint.
  plan::Engine engine;

  /// The jobs at `rows`, with what the negotiator adds for their `submitters`, as of the cycle's start.
  [[nodiscard]] ads::AdList as_negotiated(std::span<const std::uint32_t> rows,
                                          std::span<const std::uint32_t> submitters) const;
};

}  // namespace updraft::explain
