#pragma once

#include "matchmaker/negotiation/job_fates.hpp"
#include "matchmaker/negotiation/negotiate.hpp"

namespace updraft::explain {

enum class When : bool { kBeforeCycle, kAfterCycle };

/// A finished cycle that was asked for causes, with the ads that it came from.
struct Inquiry {
  const negotiation::Inputs& inputs;
  const pool::Queue& queue;
  const negotiation::Decisions& decisions;
  const negotiation::JobFates& fates;
  const ads::AdList& jobs;
  const ads::AdList& slots;  ///< Before the slot constraint.
  plan::Engine engine;

  /// Of all jobs, and not only of those in the cycle.
  [[nodiscard]] bool has_several_schedds() const;

  /// Both `Requirements`, and that a consumption policy takes no more than its slot has.
  [[nodiscard]] plan::Condition conditions() const;

  /// The jobs at `rows`, with what the negotiator adds for their `submitters`. Usage is as of `when`.
  [[nodiscard]] ads::AdList as_negotiated(std::span<const std::uint32_t> rows, std::span<const SubmitterId> submitters,
                                          When when) const;
};

}  // namespace updraft::explain
