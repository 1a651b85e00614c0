#pragma once

#include "kernels/workers.hpp"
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

struct QueuedJob {
  JobId id;
  std::uint32_t ad;  ///< Among the saved jobs.
};

/// The job ads of files, turned into requests as their schedds would.
struct Queue {
  Demand demand;
  std::vector<std::vector<QueuedJob>> jobs;  ///< By submitter, the jobs of its requests in order.
  std::size_t autoclusters = 0;
  JobCensus census;
};

struct Snapshot {
  Pool pool;
  Queue queue;
};

/// The ads of a pool, as the tools print them.
struct SavedAds {
  const ads::AdList& slots;
  const ads::AdList& jobs;
  const ads::AdList& submitters;  ///< For the submitter constraint. They may be missing.
};

/// The universes whose jobs a schedd starts by itself, or claims slots for in a way of its own. Null for the others.
[[nodiscard]] const char* unmatched_universe(const classad::Value& universe);

/// A job that lacks its id, its status or its owner, or that is given twice, is a `text::InputError`.
[[nodiscard]] Snapshot take_snapshot(const SavedAds& ads, const policy::Policy& policy, classad::World world,
                                     kernels::Workers& workers);

}  // namespace updraft::snapshot
