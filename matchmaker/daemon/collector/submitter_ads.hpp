#pragma once

#include "matchmaker/clients/queries.hpp"
#include "matchmaker/daemon/process/site.hpp"

namespace updraft::daemon {

/// What a schedd has told the collector of one submitter with jobs.
struct SubmitterAd {
  std::string name;
  std::string name_at_schedd;  ///< Without the group that the map `GROUP_PREFIX` puts in front.
  std::string tag;             ///< By which a schedd that flocks tells its pools apart.
  std::string schedd_name;
  cedar::Address schedd;
  std::string capability;  ///< A secret.
  double demand;
  double idle_jobs;
  std::vector<std::int64_t> job_priorities;  ///< With `USE_GLOBAL_JOB_PRIOS`, each gets a turn.
  double sequence = 0;                       ///< The number of this update.
  bool hides_new_jobs = false;               ///< See `policy::kHidesNewJobs`.

  [[nodiscard]] bool has_idle_jobs() const { return idle_jobs > 0; }
};

enum class Occasion : bool { kQuickRound, kCycle };

/// By schedd, and then by name. Those that cannot be served are left out, and the log says why.
[[nodiscard]] std::vector<SubmitterAd> fetch_submitters(const clients::AdSource& collector, const Site& site, Log& log,
                                                        Occasion occasion);

}  // namespace updraft::daemon
