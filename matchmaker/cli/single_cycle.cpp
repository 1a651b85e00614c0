#include "matchmaker/cli/single_cycle.hpp"

namespace updraft::cli {
namespace {

ads::AdList read_submitters(Run& run, const NegotiateOptions& options, const Configuration& site,
                            const Console& console) {
  base::Diagnostics warnings;
  ads::AdList submitters;
  if (!options.submitters.empty()) {
    submitters = pool::submitters_among(run.read({&options.submitters, 1}), warnings);
  } else if (run.pool_reader() != nullptr) {
    submitters = run.pool_reader()->submitters();
  } else if (const auto constraint = site.config().find("NEGOTIATOR_SUBMITTER_CONSTRAINT")) {
    warnings.push_back({constraint->where, constraint->name + " sees only the submitters' names and counts of jobs",
                        "give the output of 'condor_status -submitters -long' with --submitters"});
  }
  warn(console, warnings);
  return submitters;
}

}  // namespace

SingleCycle::SingleCycle(const NegotiateOptions& options, const Console& console, store::StateFile::Access access)
    : run(options.pool, console, {options.site.config, options.userprio, options.submitters},
          access == store::StateFile::Access::kWrite && !options.state.empty() ? ads::Purpose::kChangeState
                                                                               : ads::Purpose::kLook),
      site(options.site, console),
      accounts(options, policy, console),
      access_(access) {
  run.read_pool([&] { return site.config(); }, options.reads_whole_ads ? nullptr : &policy);
  const ads::AdList submitters = read_submitters(run, options, site, console);
  if (run.pool_reader() != nullptr) accounts.take_from(*run.pool_reader());
  run.flush_warnings();
  moment = run.moment();
  taken = pool::take_snapshot({run.slots(), run.jobs(), submitters}, policy, globals(), run.engine().workers);
  run.end_phase(&Seconds::autocluster);
  warn(console, warnings_of(taken.pool, taken.queue.demand, policy));
}

driver::Outcome SingleCycle::run_cycle(driver::Options options) {
  accounts.open(static_cast<std::int64_t>(moment.now), access_);
  options.on_end_of = [&](driver::Phase phase) {
    run.end_phase(phase == driver::Phase::kPlan ? &Seconds::matrix : &Seconds::negotiate);
  };
  driver::Outcome outcome =
      driver::run_cycle({taken.pool, taken.queue.demand, policy, globals()}, accounts, run.engine(), options);
  run.end_phase(&Seconds::negotiate);
  return outcome;
}

}  // namespace updraft::cli
