#pragma once

#include "matchmaker/snapshot/pool.hpp"

namespace updraft::snapshot {

/// Jobs that follow each other in a submitter's queue, and are in one autocluster.
struct Request {
  std::uint32_t ad;  ///< In `Demand::ads`.
  std::uint32_t count;
};

struct Submitter {
  std::string name;
  double demand = 0;                ///< The weight of its idle and running jobs.
  std::vector<Request> requests{};  ///< In the order in which they are served.
};

/// What the submitters ask of a cycle.
struct Demand {
  ads::AdList ads;                    ///< One for each autocluster of each submitter, in the submitters' order.
  std::vector<Submitter> submitters;  ///< By name.
};

/// Why jobs do or do not take part.
struct JobCensus {
  std::size_t idle = 0;
  std::size_t running = 0;
  std::size_t in_other_states = 0;
  std::map<std::string, std::size_t> by_unmatched_universe;
};

/// The job ads of files, turned into requests as a schedd would.
struct Queue {
  Demand demand;
  std::vector<std::vector<JobId>> jobs;  ///< By submitter, the jobs of its requests in order.
  std::size_t autoclusters = 0;
  JobCensus census;
};

/// A job that lacks its id, its status or its owner is a `text::InputError`.
[[nodiscard]] Queue make_queue(const ads::AdList& jobs, const Pool& pool, const policy::Policy& policy,
                               classad::Epoch now);

}  // namespace updraft::snapshot
