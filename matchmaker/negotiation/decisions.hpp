// What a cycle returns.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "host/classad/ad.hpp"
#include "matchmaker/accounting/priorities.hpp"
#include "matchmaker/policy/group_tree.hpp"
#include "matchmaker/pool/ids.hpp"
#include "matchmaker/pool/jobs/concurrency_demand.hpp"
#include "matchmaker/shares/usage_history.hpp"

namespace updraft::negotiation {

struct Match {
  SubmitterId submitter;
  std::uint32_t request;  ///< Among the submitter's. Its jobs are served in order.
  CandidateId candidate;
  double weight;                           ///< What the submitter is charged.
  std::optional<double> cores;             ///< Of a partitionable slot, the cores that may be taken.
  std::optional<policy::GroupId> group{};  ///< In whose turn it was made.
  bool is_limited = false;                 ///< Under a ceiling or quota, the slot may give no more than its ad shows.
  /// The most weight that jobs may take of a plain partitionable slot, where all of it would pass a ceiling or a quota.
  /// A quota never holds back the first job.
  std::optional<double> budget{};
  /// With a budget, the schedd may claim again only while the slot has this many cores left.
  double cores_to_go_on = HUGE_VAL;
  /// The requests of the jobs that the schedd will start on what the first one leaves of those cores.
  std::vector<std::uint32_t> also_starts{};
};

enum class Cause : std::uint8_t {
  kNoMatch,
  kSubmitterLimit,
  kGroupQuota,
  kCeiling,
  kConcurrencyLimit,
  kPreemptionRequirements,
  kConstraint,
  kRunaway,
  kMalformed,
  kCap,
};

/// Such as "fair-share", for programs.
[[nodiscard]] const char* name_of(Cause cause);

struct Refusal {
  Cause cause = Cause::kNoMatch;
  std::string subject{};  ///< The concurrency limit, the group, the cap or the constraint at fault.

  bool is_certain = false;  ///< A slot that matches is still free, so nothing else is in the way.
  /// The ceiling or the quota is used up by what this cycle's matches are charged, but not by the jobs that they start.
  bool is_only_reserved = false;

  /// In HTCondor's words, where it has some.
  [[nodiscard]] std::string reason() const;
};

/// Why the jobs of one autocluster of one submitter stay idle.
struct Rejection {
  SubmitterId submitter;
  std::uint32_t request;  ///< The first that still has jobs.
  std::size_t jobs;
  Refusal refusal;
};

/// What the first spin entitles a submitter to.
struct Entitlement {
  double share = 0;  ///< Of its group's, or of the pool.
  double weight = 0;
};

struct SubmitterOutcome : accounting::SubmitterPriority {
  policy::GroupId group;
  double usage;  ///< Before the cycle.
  Entitlement entitlement{};

  // Only with `Detail::kCauses`.
  double starting = 0;                ///< The weight of the jobs that its matches start.
  double below_ceiling = HUGE_VAL;    ///< After the cycle. Slots that it is still preempting count as its own.
  classad::AmendedAd added_before{};  ///< What the negotiator adds to its jobs' ads, with the usage before the cycle.
  classad::AmendedAd added_after{};
};

struct GroupOutcome {
  double quota;  ///< For its own submitters.
  double subtree_quota;
  double usage;  ///< Of its own submitters, before the cycle.
  double subtree_usage = 0;

  // Only with `Detail::kCauses`.
  double subtree_starting = 0;
  bool is_used_up = false;  ///< With the jobs that start, the subtree's quota has no room for one more core.
};

struct Decisions {
  std::vector<Match> matches;  ///< In the order in which they were made.
  std::vector<Rejection> rejections;
  std::vector<SubmitterOutcome> submitters;
  std::vector<GroupOutcome> groups;
  std::vector<std::vector<shares::NodeShare>> partitions;  ///< Their trees, in the order of the policy.
  pool::ConcurrencyDemand concurrency;                     ///< After the cycle.
  std::vector<CandidateId> usable_by_watched;  ///< The candidates that matched those jobs and were free or preemptible.
  std::size_t reference_pairs = 0;             ///< Pairs that no kernel could take.
  std::size_t left_to_cycle = 0;  ///< The machines that a quick round left alone for the sake of wider jobs.
};

}  // namespace updraft::negotiation
