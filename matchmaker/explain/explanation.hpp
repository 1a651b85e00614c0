#pragma once

#include "matchmaker/explain/causes.hpp"
#include "matchmaker/explain/suggestions.hpp"

namespace updraft::explain {

/// A submitter that got slots which the job could have had.
struct Taker {
  SubmitterId submitter;
  std::size_t slots;
};

/// What one partitionable slot has free of a resource that the job asks for.
struct FreeResource {
  std::string_view name;
  double free;
  double wanted;
  bool is_short;  ///< There is too little, or too few of its devices pass the job's condition.
};

/// All that is known of why one job does or does not start. Its sets are of the pool's `all_ads`.
struct Explanation {
  /// The job is the saved one at `row`. If it is idle, the cycle must have watched it. It borrows from the inquiry.
  Explanation(const Inquiry& inquiry, std::uint32_t row);
  Explanation(const Explanation&) = delete;
  Explanation& operator=(const Explanation&) = delete;
  ~Explanation() = default;

  ads::AdList job;  ///< Just the one.
  std::vector<pool::Runaway> runaways;
  std::optional<std::size_t> match;  ///< That starts it.
  Diagnosis diagnosis;
  /// For a job that no slot takes, each partitionable slot is whole here, since what is free now would mislead.
  ads::AdList slots;
  plan::MatchInputs match_inputs;
  Funnel funnel;

  // For a job that was idle before the cycle.
  SubmitterId submitter{};
  kernels::SlotSet usable;      ///< Free or preemptible when the cycle began.
  kernels::SlotSet still_free;  ///< After the cycle, whether or not the job matches them.
  std::size_t held_by_own = 0;  ///< Of the matching slots, by its submitter.
  std::size_t held_by_others = 0;
  std::optional<CandidateId>
      with_room_left;         ///< A candidate that has had its one match of this cycle, and could take the job too.
  std::vector<Taker> takers;  ///< The one that took most first.
  std::vector<std::string> to_drain;     ///< If no slot matches: the partitionable ones that would without their jobs.
  std::vector<FreeResource> free_there;  ///< In the first of those.
  std::vector<Suggestion> suggestions;
};

/// What the cycle must watch for the saved job at `row`. Nothing unless it is idle.
[[nodiscard]] std::optional<negotiation::Watched> request_of(const pool::Queue& queue, std::uint32_t row);

}  // namespace updraft::explain
