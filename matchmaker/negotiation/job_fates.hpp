// The jobs that a cycle's matches and rejections stand for.
#pragma once

#include "matchmaker/negotiation/decisions.hpp"
#include "matchmaker/pool/jobs/queue.hpp"

namespace updraft::negotiation {

struct StartedJob {
  pool::QueuedJob job;
  std::uint32_t schedd;
};

/// What is left of one request.
struct IdleJobs {
  std::span<const pool::QueuedJob> jobs;
  SubmitterId submitter;
  std::uint32_t request;
  const Rejection* rejection;
};

/// It borrows from the queue and the decisions.
struct JobFates {
  JobFates(const pool::Queue& queue, const Decisions& decisions);

  std::vector<std::vector<StartedJob>> started;  ///< By match: its own job, and then those that it also starts.
  std::vector<IdleJobs> idle;                    ///< By submitter and request.
};

}  // namespace updraft::negotiation
