#pragma once

#include "matchmaker/snapshot/demand.hpp"
#include "matchmaker/snapshot/pool.hpp"

namespace updraft::snapshot {

/// Why jobs do or do not take part.
struct JobCensus {
  std::size_t idle = 0;
  std::size_t running = 0;
  std::size_t in_other_states = 0;
  std::map<std::string, std::size_t> by_unmatched_universe;
};

/// The job ads of files, turned into requests as their schedds would.
struct Queue {
  Demand demand;
  std::vector<std::vector<JobId>> jobs;  ///< By submitter, the jobs of its requests in order.
  std::size_t autoclusters = 0;
  JobCensus census;
};

/// `submitter_ads` are for the submitter constraint, and may be missing.
/// A job that lacks its id, its status or its owner, or that is given twice, is a `text::InputError`.
[[nodiscard]] Queue make_queue(const ads::AdList& jobs, const ads::AdList& submitter_ads, const Pool& pool,
                               const policy::Policy& policy, classad::World world);

}  // namespace updraft::snapshot
