// What the submitters ask of a cycle.
#pragma once

#include <string>
#include <vector>

#include "host/ads/ad_list.hpp"
#include "matchmaker/pool/ids.hpp"
#include "matchmaker/shares/account.hpp"

namespace updraft::pool {

/// Why jobs are left out of a cycle, if they are.
enum class Exclusion : std::uint8_t {
  kNone,
  kJobConstraint,
  kSubmitterConstraint,
  kSkipMatchmaking,
  kRunaway,
  kMalformed
};

/// A job's expression that does not end in good time.
struct Runaway {
  enum class Kind : bool { kCircular, kTooLong };

  std::uint32_t ad;
  classad::Name attribute;
  Kind kind;
};

/// Jobs that follow each other in a submitter's queue at one schedd, and are in one autocluster.
struct Request {
  AutoclusterId ad;
  std::uint32_t count;
  std::uint32_t schedd = 0;
  std::int64_t job_priority = 0;  ///< Only with `USE_GLOBAL_JOB_PRIOS`.
  Exclusion exclusion = Exclusion::kNone;
  bool may_follow_unseen = false;  ///< Jobs that its schedd has not shown may stand before it.

  /// Whether the cycle cannot tell what its jobs match.
  [[nodiscard]] bool is_unknown() const {
    return exclusion == Exclusion::kRunaway || exclusion == Exclusion::kMalformed;
  }
};

/// A submitter at one schedd, for which the collector has a submitter ad. Each gets its own turns.
/// With `USE_GLOBAL_JOB_PRIOS`, HTCondor makes one of each for every `JobPrio` among the idle jobs.
struct SubmitterAtSchedd {
  std::uint32_t schedd = 0;
  double demand = 0;  ///< The weight of the idle and running jobs there.
  bool has_idle_jobs = false;
  std::int64_t job_priority = 0;
};

struct Submitter {
  std::string name;
  std::vector<SubmitterAtSchedd> at_schedds{};  ///< None if the submitter constraint excludes them all.
  std::vector<Request> requests{};              ///< Schedd by schedd, in the order in which they are served.
};

struct Demand {
  ads::AdList ads;                    ///< One for each autocluster of each submitter at each schedd, in their order.
  std::vector<Submitter> submitters;  ///< By name.
  std::vector<std::string> schedds;   ///< By name.
  std::vector<shares::Account> accounts{};  ///< By ad, if the policy has partitions.
  std::vector<Runaway> runaways{};
  std::vector<ads::AdFault> faults{};
  bool may_have_unseen = false;  ///< Schedds may have more jobs than they have shown, behind those.
};

}  // namespace updraft::pool
