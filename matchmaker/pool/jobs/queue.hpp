#pragma once

#include "kernels/workers.hpp"
#include "matchmaker/pool/jobs/demand.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::pool {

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

/// The last step for requests from any source: it excludes those whose `attributes` are malformed or run away, and
/// finds their accounts.
void finish_demand(Demand& demand, std::span<const classad::Name> attributes, const Pool& pool,
                   const policy::Policy& policy, classad::EvalGlobals globals);

/// Of the jobs and slots that a cycle leaves out, and of partitions that cannot work as they are meant to.
[[nodiscard]] base::Diagnostics warnings_of(const Pool& pool, const Demand& demand, const policy::Policy& policy);

/// A job that lacks its id, its status or its owner, or that is given twice, is a `base::InputError`.
[[nodiscard]] Snapshot take_snapshot(const SavedAds& ads, const policy::Policy& policy, classad::EvalGlobals globals,
                                     kernels::Workers& workers);

}  // namespace updraft::pool
