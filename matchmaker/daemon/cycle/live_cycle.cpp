#include "matchmaker/daemon/cycle/live_cycle.hpp"

#include <utility>

#include "host/base/stopwatch.hpp"
#include "matchmaker/daemon/schedds/matched_ad.hpp"
#include "matchmaker/daemon/schedds/send_matches.hpp"
#include "matchmaker/pool/jobs/queue.hpp"
#include "matchmaker/pool/jobs/submitters.hpp"

namespace updraft::daemon {
namespace {

using negotiation::Inputs;
using negotiation::Match;

/// The daemon's state for one cycle. Commands may change the records meanwhile.
class CycleAccounts final : public driver::AccountStore {
 public:
  CycleAccounts(AccountantStore& store, Log& log) : store_(store), log_(log) { histories = store.histories(); }

  void edit(const Edit& edit) override {
    std::vector<accounting::Change> changes;
    store_.change_in_memory(AccountantStore::kCycle,
                            [&](accounting::Records& records) { return changes = edit(records); });
    for (const auto& [name, what, from, to] : changes) log_.say("{}: {}: {} -> {}", name, what, from, to);
  }
  void commit() override { store_.write(&histories); }

 private:
  AccountantStore& store_;
  Log& log_;
};

pool::Demand demand_of(Schedds& schedds, const pool::Pool& pool, const policy::Policy& policy,
                       classad::EvalGlobals globals, Log& log) {
  pool::Demand demand = schedds.make_demand();
  finish_demand(demand, demand.ads.names(), pool, policy, globals);
  restore_fractions(demand, pool, policy, globals);
  for (const base::Diagnostic& warning : warnings_of(pool, demand, policy)) {
    log.once((warning.where.file == "updraft" ? "" : "at " + warning.where.file + ", ") + warning.cause +
             (warning.remedy.empty() ? "" : ": " + warning.remedy));
  }
  return demand;
}

/// As in HTCondor, a match counts as usage from now on, so a job that ends before the next cycle is charged too.
/// Of a partitionable slot, only what its jobs will take counts.
driver::InUse in_use_after(const Inputs& inputs, std::span<const Match> sent) {
  driver::InUse in_use = driver::in_use_in(inputs.pool);
  for (const Match& match : sent) {
    const pool::CandidateSlot& candidate = inputs.pool.candidates[match.candidate];
    const double weight = expected_weight(inputs, match);
    in_use.by_submitter[inputs.demand.submitters[match.submitter].name] +=
        {1 + static_cast<double>(match.also_starts.size()), weight};
    if (!candidate.holder.empty() && !candidate.charged_to.empty())
      in_use.by_submitter[candidate.charged_to] += {-1, -candidate.weight};
    if (in_use.by_partition.empty()) continue;
    const shares::Account& account = inputs.demand.accounts[inputs.ad_of(match.submitter, match.request)];
    in_use.by_partition[candidate.partition][account].weight += weight;
  }
  return in_use;
}

bool has_free_slots(const pool::Pool& pool) {
  return std::ranges::any_of(pool.candidates, &pool::CandidateSlot::is_free);
}

bool is_supported(const classad::Ad& slot, Log& log) {
  const classad::Expr* partitionable = slot.find("PartitionableSlot");
  if (partitionable == nullptr || !partitionable->value.is_true() || literal_in(slot, "RemoteScheddName").empty())
    return true;
  log.once("partitionable slots that a schedd has claimed whole are not supported, and are not matched");
  return false;
}

void warn_of_unread_attributes(const ads::AdList& slots, Log& log) {
  for (const char* attribute : {"WantAdRevaluate", "WantClaiming", "GhostMultiplier"}) {
    if (slots.may_have(attribute)) log.once(fmt::format("some slots have {}, which is not honoured", attribute));
  }
}

void describe(const Inputs& inputs, const negotiation::Decisions& decisions, CycleReport& report) {
  const policy::GroupTree& groups = inputs.policy.groups;
  for (policy::GroupId id = 0; const negotiation::GroupOutcome& group : decisions.groups)
    report.groups[groups[id++].name] = {group.quota, group.subtree_quota, 0, group.usage};
  CycleFigures& figures = report.figures;
  for (std::size_t id = 0; const pool::Submitter& submitter : inputs.demand.submitters) {
    report.submitters.emplace(submitter.name, decisions.submitters[id++].entitlement);
    for (const pool::SubmitterAtSchedd& at_schedd : submitter.at_schedds)
      report.groups[groups[groups.group_of(submitter.name)].name].requested += at_schedd.demand;
    for (const pool::Request& request : submitter.requests)
      figures.idle_jobs += request.exclusion != pool::Exclusion::kJobConstraint ? request.count : 0;
  }
  for (const negotiation::Rejection& rejection : decisions.rejections) ++figures.rejections[rejection.refusal.cause];
  figures.slots = inputs.pool.slots;
  figures.candidates = inputs.pool.candidates.size();
  figures.schedds = inputs.demand.schedds.size();
  figures.submitters = report.submitters.size();
  report.concurrency = decisions.concurrency;
}

}  // namespace

/// Everybody keeps the usage that was last charged: until the startds have reported to a new collector, and after our
/// own start until the last matches can be seen.
void LiveCycles::allow_for_restarts(const Site& site, const FetchedPool& fetched, std::int64_t now) {
  const auto since = [&](std::int64_t time) {
    return std::chrono::seconds(now - std::clamp<std::int64_t>(time, 0, now));
  };
  const std::optional<std::int64_t> started = fetched.collector_started;
  const bool had_ad = std::exchange(collector_had_ad_, started.has_value());
  Duration rest = std::exchange(has_surveyed_, true)
                      ? Duration()
                      : OpenMatches::kLag - since(last_update(store_.records()).value_or(0));
  // A collector that has just started does not yet have an ad of its own.
  const bool has_restarted = started ? started > known_collector_start_ : had_ad;
  if (has_restarted) {
    known_collector_start_ = started.value_or(now);
    rest = std::max(rest, site.settings.startd_update_interval - since(*known_collector_start_));
  }
  if (rest <= Duration()) return;
  UnseenUsage::BySubmitter usage;
  for (const auto& [name, record] : store_.records()) {
    if (!record.is_group && record.in_use.slots > 0) usage.emplace(name, record.in_use);
  }
  if (usage.empty()) return;
  unseen_.expect(usage, open_matches_.concurrency(), cedar::Clock::now() + rest);
  log_.say("The ads may lag after a restart, so for up to {} s usage counts as no less than it was.",
           std::chrono::ceil<std::chrono::seconds>(rest).count());
}

pool::Pool LiveCycles::survey(const Site& site, FetchedPool& fetched, classad::EvalGlobals globals) {
  const cedar::Clock::time_point now = cedar::Clock::now();
  allow_for_restarts(site, fetched, static_cast<std::int64_t>(globals.now));
  open_matches_.let_lapse(now);
  const auto is_given = [&](const std::string& claim_id) { return open_matches_.is_given(claim_id); };
  warn_of_unread_attributes(fetched.slots, log_);
  pool::Pool pool = pool::survey_pool(fetched.slots, site.policy, globals, [&](const classad::Ad& slot) {
    return is_supported(slot, log_) && !std::ranges::all_of(fetched.claim_ids->of(slot), is_given);
  });
  unseen_.add_to(pool, now);
  open_matches_.settle(pool, fetched.claim_ids->still_offered(open_matches_.claim_ids()), now);
  fetcher_.note_free_slots(has_free_slots(pool));
  return pool;
}

driver::InUse LiveCycles::tell_schedds(const Inputs& inputs, const negotiation::Decisions& decisions,
                                       FetchedPool& fetched, Log* match_log, std::size_t& count) {
  const std::vector<Match> sent = deliver(inputs, decisions, fetched, open_matches_, log_, match_log);
  count = sent.size();
  for (const Match& match : sent) {
    unseen_.note_match(inputs.demand.submitters[match.submitter].name, expected_weight(inputs, match),
                       pool::parse_concurrency_limits(matched_limits(inputs, match)));
  }
  return in_use_after(inputs, sent);
}

CycleReport LiveCycles::run(const std::shared_ptr<const Site>& shared_site, Log* match_log) {
  const Site& site = *shared_site;
  base::Stopwatch stopwatch;
  CycleReport report{{.start = std::time(nullptr)}};
  std::map<std::string, double>& seconds = report.figures.seconds;
  log_.say("Phase 1:  Obtaining ads from collector ...");
  FetchedPool fetched = fetcher_.fetch_for_cycle(shared_site, log_);
  seconds["collector"] = fetched.seconds_at_collector;

  store_.keep_up();
  const classad::EvalGlobals globals(classad::Epoch{store_.now()}, &site.policy.user_maps);
  const pool::Pool pool = survey(site, fetched, globals);
  report.claimed = clients::claimed_slots(pool.all_ads);
  fetched.schedds->wait_for_requests();  // They have been at work meanwhile.
  seconds["requests"] = stopwatch.lap() - fetched.seconds_at_collector;
  const pool::Demand demand = demand_of(*fetched.schedds, pool, site.policy, globals, log_);
  log_.say("Phase 3:  Negotiating {} requests of {} submitters for {} slots ...", demand.ads.size(),
           demand.submitters.size(), pool.candidates.size());
  const auto sink = [&](const Inputs& inputs, const negotiation::Decisions& decisions) {
    driver::InUse in_use = tell_schedds(inputs, decisions, fetched, match_log, report.figures.matches);
    seconds["grants"] = stopwatch.lap();
    return in_use;
  };
  const auto time = [&](driver::Phase phase) {
    seconds[std::array{"accounting", "plan", "negotiate"}[static_cast<std::size_t>(phase)]] = stopwatch.lap();
  };
  CycleAccounts accounts(store_, log_);
  const driver::Outcome outcome =
      driver::run_cycle({pool, demand, site.policy, globals}, accounts, engine_, {.sink = sink, .on_end_of = time});
  describe(outcome.inputs, outcome.decisions, report);
  seconds["accounting"] += stopwatch.lap();
  report.figures.failed_submitters = fetched.schedds->failed_submitters();
  report.figures.end = std::time(nullptr);
  return report;
}

/// The known requests show whose turn it is. Those submitters are asked again, since a limit holds only with a true
/// picture of the queue. If their answers change whose turn it is, the next are asked.
void LiveCycles::negotiate_round(const Site& site, FetchedPool& fetched, Log* match_log, RoundReport& report) {
  constexpr int kMostPasses = 4;
  store_.keep_up();
  const classad::EvalGlobals globals(classad::Epoch{store_.now()}, &site.policy.user_maps);
  const pool::Pool pool = survey(site, fetched, globals);
  if (!has_free_slots(pool)) return;
  fetcher_.take_new_requests(fetched, site);
  driver::AccountsInMemory draft;
  draft.records = store_.records();
  draft.histories = store_.histories();
  const auto ad_of = [&](const Match& match) { return fetched.schedds->origin_of(match.submitter, match.request).ad; };
  for (int pass = 1;; ++pass) {
    const pool::Demand demand = demand_of(*fetched.schedds, pool, site.policy, globals, log_);
    driver::Outcome outcome = driver::plan_quick_round({pool, demand, site.policy, globals}, draft, engine_);
    std::vector<Match>& matches = outcome.decisions.matches;
    std::set<const SubmitterAd*> winners;
    std::ranges::transform(matches, std::inserter(winners, winners.end()), ad_of);
    const auto has_won = [&](const SubmitterAd& submitter) { return winners.contains(&submitter); };
    if (pass < kMostPasses && fetcher_.take_requests(fetched, site, has_won)) continue;

    // The slots of those that could not be asked stay free for them.
    for (const SubmitterAd* winner : winners) {
      if (!fetched.schedds->was_asked(*winner)) fetcher_.owe_round_to(*winner);
    }
    std::erase_if(matches, [&](const Match& match) { return !fetched.schedds->was_asked(*ad_of(match)); });
    report.left_to_cycle = outcome.decisions.left_to_cycle;
    fetcher_.note_machines_left(outcome.decisions.left_to_cycle > 0);
    if (matches.empty()) return;
    const driver::InUse in_use = tell_schedds(outcome.inputs, outcome.decisions, fetched, match_log, report.matches);
    CycleAccounts accounts(store_, log_);
    for (const driver::InUse& held : {driver::in_use_in(pool), in_use})
      charge(accounts, held, demand, site.policy, globals.now, engine_.backend);
    accounts.commit();
    return;
  }
}

RoundReport LiveCycles::run_quick_round(const std::shared_ptr<const Site>& site, Log* match_log) {
  RoundReport report;
  if (open_matches_.may_have_closed(cedar::Clock::now())) fetcher_.wish_for_round();
  if (std::optional<FetchedPool> fetched = fetcher_.fetch_for_round(site, log_))
    negotiate_round(*site, *fetched, match_log, report);
  report.has_asked_schedds = fetcher_.has_asked_schedds();
  return report;
}

}  // namespace updraft::daemon
