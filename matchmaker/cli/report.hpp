#pragma once

#include "matchmaker/cli/run.hpp"
#include "matchmaker/cycle/cycle.hpp"

namespace updraft::cli {

/// A finished cycle, with the jobs that its grants and rejections stand for.
struct Report {
  const NegotiateOptions& options;
  const cycle::Inputs& inputs;
  const snapshot::Queue& queue;
  const cycle::Decisions& decisions;
  Moment moment;
  std::string_view backend;
  Seconds seconds;
  std::vector<snapshot::JobId> granted_jobs{};   ///< By grant.
  std::vector<snapshot::JobId> rejected_jobs{};  ///< By rejection, the first of its jobs.
};

void print_json(const Report& report, std::ostream& out);
void print_summary(const Report& report, std::ostream& out);

}  // namespace updraft::cli
