#pragma once

#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/negotiation/job_fates.hpp"
#include "matchmaker/negotiation/negotiate.hpp"

namespace updraft::cli {

/// A finished cycle, with the jobs that its matches and rejections stand for.
struct Report {
  const NegotiateOptions& options;
  const Configuration& site;
  const negotiation::Inputs& inputs;
  const pool::Queue& queue;
  const negotiation::Decisions& decisions;
  const accounting::Records& records;  ///< As they were before the cycle.
  Moment moment;
  std::string_view backend;
  Seconds seconds;
  negotiation::JobFates fates{queue, decisions};

  [[nodiscard]] bool has_several_schedds() const { return queue.demand.schedds.size() > 1; }
  [[nodiscard]] bool has_record(SubmitterId submitter) const {
    return records.contains(queue.demand.submitters[submitter].name);
  }
};

void print_as_json(const Report& report, std::ostream& out);
void print_summary(const Report& report, std::ostream& out);

}  // namespace updraft::cli
