#include "host/config/reader.hpp"
#include "matchmaker/accounting/userprio.hpp"
#include "matchmaker/cli/report.hpp"

namespace updraft::cli {
namespace {

policy::Policy load_policy(const std::string& path, const Console& console) {
  config::Config config = policy::default_config();
  if (!path.empty()) config::read_config(path, config);
  std::vector<text::Diagnostic> warnings;
  policy::Policy policy = policy::read_policy(config, warnings);
  warn(console, warnings);
  return policy;
}

/// A request's jobs are served in order.
void name_jobs(Report& report) {
  std::vector<std::vector<std::size_t>> next_job;
  for (const snapshot::Submitter& submitter : report.queue.demand.submitters) {
    std::vector<std::size_t>& starts = next_job.emplace_back(1, 0);
    for (const snapshot::Request& request : submitter.requests) starts.push_back(starts.back() + request.count);
  }
  for (const cycle::Grant& grant : report.decisions.grants) {
    report.granted_jobs.push_back(report.queue.jobs[grant.submitter][next_job[grant.submitter][grant.request]++]);
  }
  for (const cycle::Rejection& rejection : report.decisions.rejections) {
    report.rejected_jobs.push_back(
        report.queue.jobs[rejection.submitter][next_job[rejection.submitter][rejection.request]]);
  }
}

}  // namespace

void run_negotiate(const NegotiateOptions& options, const Console& console) {
  Run run(options.pool, console, {options.config, options.userprio});
  const policy::Policy policy = load_policy(options.config, console);
  const accounting::Ledger ledger = options.userprio.empty()
                                        ? accounting::Ledger()
                                        : accounting::ledger_from_userprio(run.read({&options.userprio, 1}));
  run.read_pool();

  const Moment moment = run.moment();
  const snapshot::Pool pool = snapshot::survey_pool(run.slots(), policy, moment.now);
  const snapshot::Queue queue = snapshot::make_queue(run.jobs(), pool, policy, moment.now);
  run.end_phase(&Seconds::autocluster);

  const cycle::Inputs inputs{pool, queue.demand, policy, ledger, moment.now};
  const cycle::Decisions decisions = cycle::negotiate(inputs, run.engine(), [&] { run.end_phase(&Seconds::matrix); });
  run.end_phase(&Seconds::negotiate);

  Report report{options, inputs, queue, decisions, moment, run.backend_name(), run.seconds()};
  name_jobs(report);
  (options.pool.json ? print_json : print_summary)(report, console.out);
}

}  // namespace updraft::cli
