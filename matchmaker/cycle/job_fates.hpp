// The jobs that a cycle's grants and rejections stand for.
#pragma once

#include "matchmaker/cycle/decisions.hpp"
#include "matchmaker/snapshot/queue.hpp"

namespace updraft::cycle {

struct StartedJob {
  snapshot::QueuedJob job;
  std::uint32_t schedd;
};

/// What is left of one request.
struct IdleJobs {
  std::span<const snapshot::QueuedJob> jobs;
  SubmitterId submitter;
  std::uint32_t request;
  const Rejection* rejection;
};

/// It borrows from the queue and the decisions.
struct JobFates {
  JobFates(const snapshot::Queue& queue, const Decisions& decisions);

  std::vector<std::vector<StartedJob>> started;  ///< By grant: its own job, and then those that it also starts.
  std::vector<IdleJobs> idle;                    ///< By submitter and request.
};

}  // namespace updraft::cycle
