#include <fmt/core.h>

#include "matchmaker/cli/phrases.hpp"
#include "matchmaker/cli/report.hpp"
#include "matchmaker/cycle/partition_ledgers.hpp"
#include "matchmaker/snapshot/observations.hpp"
#include "matchmaker/snapshot/owners.hpp"
#include "matchmaker/state/state_file.hpp"

namespace updraft::cli {
namespace {

/// A request's jobs are served in order: first by grants, then on the grants' leftovers.
void name_jobs(Report& report) {
  const std::vector<snapshot::Submitter>& submitters = report.queue.demand.submitters;
  std::vector<std::vector<std::size_t>> next_job;
  for (const snapshot::Submitter& submitter : submitters) {
    std::vector<std::size_t>& starts = next_job.emplace_back(1, 0);
    for (const snapshot::Request& request : submitter.requests) starts.push_back(starts.back() + request.count);
  }
  const auto next = [&](std::uint32_t submitter, std::uint32_t request) {
    return Job{report.queue.jobs[submitter][next_job[submitter][request]++].id,
               submitters[submitter].requests[request].schedd};
  };
  const std::vector<cycle::Grant>& grants = report.decisions.grants;
  for (const cycle::Grant& grant : grants) report.started_jobs.push_back({next(grant.submitter, grant.request)});
  for (std::size_t i = 0; i < grants.size(); ++i) {
    for (const std::uint32_t request : grants[i].also_starts)
      report.started_jobs[i].push_back(next(grants[i].submitter, request));
  }
  for (const cycle::Rejection& rejection : report.decisions.rejections) {
    report.rejected_jobs.push_back(next(rejection.submitter, rejection.request));
  }
}

ads::AdList read_submitters(Run& run, const NegotiateOptions& options, const Site& site, const Console& console) {
  std::vector<text::Diagnostic> warnings;
  ads::AdList submitters;
  if (!options.submitters.empty()) {
    submitters = snapshot::submitters_among(run.read({&options.submitters, 1}), warnings);
  } else if (run.onlooker() != nullptr) {
    submitters = run.onlooker()->submitters();
  } else if (const auto constraint = site.config().find("NEGOTIATOR_SUBMITTER_CONSTRAINT")) {
    warnings.push_back({constraint->where, constraint->name + " sees only the submitters' names and counts of jobs",
                        "give the output of 'condor_status -submitters -long' with --submitters"});
  }
  warn(console, warnings);
  return submitters;
}

/// The records of one cycle: a listing as it is, or the state, which the cycle brings up to date.
class Records {
 public:
  Records(const NegotiateOptions& options, const policy::Policy& policy, const Console& console)
      : options_(options), policy_(policy), console_(console) {
    if (!options.userprio.empty()) before_ = read_records(options.userprio, policy, console);
  }

  /// Unless the options name others.
  void take_from(const live::Onlooker& pool) {
    if (options_.userprio.empty() && options_.state.empty()) before_ = pool.records(policy_.factor_function());
  }

  /// Holds the state's lock from here to `commit`.
  accounting::Ledger open(const snapshot::Pool& pool, const snapshot::Demand& demand, classad::Epoch epoch,
                          kernels::Backend& backend) {
    if (options_.state.empty()) {
      if (!policy_.partitions.empty() && !before_.empty())
        warn(console_,
             std::array{text::Diagnostic{
                 {"updraft"},
                 "HTCondor's records have no usage by partition, so only their factors, ceilings and floors count",
                 "keep the usage from cycle to cycle with --state"}});
      return ledger_of(before_);
    }
    const auto now = static_cast<std::int64_t>(epoch);
    // Usage that has been charged up to a mistyped time cannot be taken back.
    if (constexpr std::int64_t kTwentyYears = 631'152'000;
        now > static_cast<std::int64_t>(clock_time()) + kTwentyYears) {
      throw text::InputError({{options_.state},
                              fmt::format("the time {} is over 20 years ahead, so the state is left as it is", now),
                              "give --now in seconds since 1970"});
    }
    file_ = std::make_unique<state::StateFile>(options_.state, state::StateFile::Access::kWrite);
    before_ = after_ = file_->book();
    if (const std::int64_t updated = last_update(before_).value_or(now); updated > now) {
      const std::string cause = fmt::format(
          "the state is as of {}, later than this cycle, so it is neither charged nor decayed", date(updated));
      warn(console_, std::array{text::Diagnostic{{options_.state}, cause}});
    }
    advance(after_, observe(pool.usage, demand, policy_.groups), now, policy_.half_life, policy_.factor_function(),
            backend);
    partition_ledgers_ = file_->partition_ledgers();
    cycle::advance_ledgers(partition_ledgers_, pool, policy_, now);
    return ledger_of(after_);
  }

  void commit(const cycle::Decisions& decisions) {
    cycle::keep_standings(partition_ledgers_, policy_, decisions);
    if (!file_) return;
    file_->put(partition_ledgers_);
    std::exchange(file_, nullptr)->commit(after_);
  }

  [[nodiscard]] const shares::Ledgers& partition_ledgers() const { return partition_ledgers_; }

  [[nodiscard]] const accounting::Book& before() const { return before_; }

 private:
  const NegotiateOptions& options_;
  const policy::Policy& policy_;
  const Console& console_;
  std::unique_ptr<state::StateFile> file_;
  accounting::Book before_;
  accounting::Book after_;
  shares::Ledgers partition_ledgers_;
};

}  // namespace

void run_negotiate(const NegotiateOptions& options, const Console& console) {
  Run run(options.pool, console, {options.site.config, options.userprio, options.submitters});
  const Site site(options.site, console);
  const policy::Policy policy = site.policy();
  Records records(options, policy, console);
  run.read_pool([&] { return site.config(); }, &policy);
  const ads::AdList submitters = read_submitters(run, options, site, console);
  if (run.onlooker() != nullptr) records.take_from(*run.onlooker());
  run.flush_warnings();

  const Moment moment = run.moment();
  const classad::World world(moment.now, &policy.user_maps);
  const auto [pool, queue] =
      snapshot::take_snapshot({run.slots(), run.jobs(), submitters}, policy, world, run.engine().workers);
  run.end_phase(&Seconds::autocluster);
  if (const auto doubt = snapshot::unseen_projects(pool, queue.demand)) warn(console, std::array{*doubt});

  const accounting::Ledger ledger = records.open(pool, queue.demand, moment.now, run.engine().backend);
  run.end_phase(&Seconds::negotiate);
  const cycle::Inputs inputs{pool, queue.demand, policy, ledger, world, &records.partition_ledgers()};
  const cycle::Decisions decisions = cycle::negotiate(inputs, run.engine(), [&] { run.end_phase(&Seconds::matrix); });
  records.commit(decisions);
  run.end_phase(&Seconds::negotiate);

  Report report{options, site, inputs, queue, decisions, records.before(), moment, run.backend_name(), run.seconds()};
  name_jobs(report);
  (options.pool.json ? print_json : print_summary)(report, console.out);
}

}  // namespace updraft::cli
