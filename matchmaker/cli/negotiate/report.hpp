#pragma once

#include "matchmaker/cli/single_cycle.hpp"
#include "matchmaker/negotiation/job_fates.hpp"

namespace updraft::cli {

/// A finished cycle, with the jobs that its matches and rejections stand for.
struct Report {
  const NegotiateOptions& options;
  const SingleCycle& cycle;
  const negotiation::Inputs& inputs;
  const negotiation::Decisions& decisions;
  kernels::Workers& workers;
  const pool::Queue& queue = cycle.taken.queue;
  negotiation::JobFates fates{queue, decisions};

  [[nodiscard]] bool has_several_schedds() const { return queue.demand.schedds.size() > 1; }
  [[nodiscard]] bool has_record(SubmitterId submitter) const {
    return cycle.accounts.before().contains(queue.demand.submitters[submitter].name);
  }
};

void print_as_json(const Report& report, std::ostream& out);
void print_summary(const Report& report, std::ostream& out);

}  // namespace updraft::cli
