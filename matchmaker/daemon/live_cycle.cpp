#include "matchmaker/daemon/live_cycle.hpp"

#include <utility>

#include "host/text/stopwatch.hpp"
#include "matchmaker/cycle/grant_sizes.hpp"
#include "matchmaker/daemon/granted_ad.hpp"
#include "matchmaker/daemon/verdicts.hpp"
#include "matchmaker/driver/driver.hpp"
#include "matchmaker/snapshot/queue.hpp"
#include "matchmaker/snapshot/submitters.hpp"

namespace updraft::daemon {
namespace {

using cycle::Grant;
using cycle::Inputs;

/// The daemon's state for one cycle. Commands may change the records meanwhile.
class CycleAccounts final : public driver::AccountStore {
 public:
  CycleAccounts(AccountantStore& store, Log& log) : store_(store), log_(log) {
    partition_ledgers = store.partition_ledgers();
  }

  void edit(const Edit& edit) override {
    std::vector<accounting::Change> changes;
    store_.change_in_memory(AccountantStore::kCycle, [&](accounting::Book& book) { return changes = edit(book); });
    for (const auto& [name, what, from, to] : changes) log_.say("{}: {}: {} -> {}", name, what, from, to);
  }
  void commit() override { store_.write(&partition_ledgers); }

 private:
  AccountantStore& store_;
  Log& log_;
};

snapshot::Demand demand_of(Schedds& schedds, const snapshot::Pool& pool, const policy::Policy& policy,
                           classad::World world, Log& log) {
  snapshot::Demand demand = schedds.make_demand();
  finish_demand(demand, demand.ads.names(), pool, policy, world);
  restore_fractions(demand, pool, policy, world);
  for (const text::Diagnostic& warning : warnings_of(pool, demand, policy)) {
    log.once((warning.where.file == "updraft" ? "" : "at " + warning.where.file + ", ") + warning.cause +
             (warning.remedy.empty() ? "" : ": " + warning.remedy));
  }
  return demand;
}

/// As in HTCondor, a match counts as usage from now on, so a job that ends before the next cycle is charged too.
driver::InUse in_use_after(const Inputs& inputs, std::span<const Grant> sent) {
  driver::InUse in_use = driver::in_use_in(inputs.pool);
  for (const Grant& grant : sent) {
    const snapshot::Offer& offer = inputs.pool.offers[grant.offer];
    in_use.by_submitter[inputs.demand.submitters[grant.submitter].name] += {1, grant.weight};
    if (!offer.holder.empty() && !offer.charged_to.empty())
      in_use.by_submitter[offer.charged_to] += {-1, -offer.weight};
    if (in_use.by_partition.empty()) continue;
    const shares::Account& account = inputs.demand.accounts[inputs.ad_of(grant.submitter, grant.request)];
    in_use.by_partition[offer.partition][account].weight += expected_weight(inputs, grant);
  }
  return in_use;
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

void describe(const Inputs& inputs, const cycle::Decisions& decisions, CycleReport& report) {
  const policy::GroupTree& groups = inputs.policy.groups;
  for (policy::GroupId id = 0; const cycle::GroupOutcome& group : decisions.groups)
    report.groups[groups[id++].name] = {group.quota, group.subtree_quota, 0, group.usage};
  CycleFigures& figures = report.figures;
  for (std::size_t id = 0; const snapshot::Submitter& submitter : inputs.demand.submitters) {
    report.submitters.emplace(submitter.name, decisions.submitters[id++].entitlement);
    for (const snapshot::Seat& seat : submitter.seats)
      report.groups[groups[groups.group_of(submitter.name)].name].requested += seat.demand;
    for (const snapshot::Request& request : submitter.requests)
      figures.idle_jobs += request.bar != snapshot::Bar::kJobConstraint ? request.count : 0;
  }
  for (const cycle::Rejection& rejection : decisions.rejections) ++figures.rejections[rejection.refusal.cause];
  figures.slots = inputs.pool.slots;
  figures.offers = inputs.pool.offers.size();
  figures.schedds = inputs.demand.schedds.size();
  figures.submitters = report.submitters.size();
  report.concurrency = decisions.concurrency;
  report.claimed = live::claimed_slots(inputs.pool.all_ads);
}

}  // namespace

/// Everybody keeps the usage that was last charged: until the startds have reported to a new collector, and after our
/// own start until the last grants can be seen.
void LiveCycles::allow_for_restarts(const Site& site, const Gathered& gathered, std::int64_t now) {
  const accounting::Book book = store_.book();
  const auto since = [&](std::int64_t time) {
    return std::chrono::seconds(now - std::clamp<std::int64_t>(time, 0, now));
  };
  const std::optional<std::int64_t> started = gathered.collector_started;
  const bool had_ad = std::exchange(collector_had_ad_, started.has_value());
  Duration rest = known_collector_start_ ? Duration() : OpenGrants::kLag - since(last_update(book).value_or(0));
  // A collector that has just started does not yet have an ad of its own.
  const bool has_restarted = started ? started > known_collector_start_ : had_ad;
  if (has_restarted) {
    known_collector_start_ = started.value_or(now);
    rest = std::max(rest, site.settings.startd_update_interval - since(*known_collector_start_));
  }
  if (rest <= Duration()) return;
  UnseenUsage::Expectation expectation{cedar::Clock::now() + rest};
  for (const auto& [name, record] : book) {
    if (!record.is_group && record.in_use.slots > 0) expectation.usage[name] = record.in_use;
  }
  if (expectation.usage.empty()) return;
  log_.say("The ads may lag after a restart, so for up to {} s usage counts as no less than it was.",
           std::chrono::ceil<std::chrono::seconds>(rest).count());
  unseen_.expect(std::move(expectation));
}

snapshot::Pool LiveCycles::survey(const Site& site, Gathered& gathered, classad::World world) {
  const cedar::Clock::time_point now = cedar::Clock::now();
  allow_for_restarts(site, gathered, static_cast<std::int64_t>(world.now));
  const std::set<std::string> unused = gathered.claims.still_offered(open_grants_.claim_ids(now));
  gathered.claims.drop_if([&](const std::string& id) { return unused.contains(id); });
  warn_of_unread_attributes(gathered.slots, log_);
  snapshot::Pool pool = snapshot::survey_pool(gathered.slots, site.policy, world, [&](const classad::Ad& slot) {
    return is_supported(slot, log_) && gathered.claims.has_any(slot);
  });
  open_grants_.settle(pool, unused, now);
  unseen_.add_to(pool, now);
  return pool;
}

CycleReport LiveCycles::run(const std::shared_ptr<const Site>& shared_site, Log* match_log) {
  const Site& site = *shared_site;
  text::Stopwatch stopwatch;
  CycleReport report{{.start = std::time(nullptr)}};
  std::map<std::string, double>& seconds = report.figures.seconds;
  log_.say("Phase 1:  Obtaining ads from collector ...");
  Gathered gathered = gatherer_.gather(shared_site, log_);
  seconds["collector"] = gathered.seconds_at_collector;
  seconds["requests"] = stopwatch.lap() - gathered.seconds_at_collector;

  store_.keep_up();
  const classad::World world(classad::Epoch{store_.now()}, &site.policy.user_maps);
  const snapshot::Pool pool = survey(site, gathered, world);
  const snapshot::Demand demand = demand_of(*gathered.schedds, pool, site.policy, world, log_);
  log_.say("Phase 3:  Negotiating {} requests of {} submitters for {} slots ...", demand.ads.size(),
           demand.submitters.size(), pool.offers.size());
  const auto tell_schedds = [&](const Inputs& inputs, const cycle::Decisions& decisions) {
    const Delivery delivery = deliver(inputs, decisions, gathered, log_, match_log);
    open_grants_.add(inputs, decisions.rejections, delivery.tried, cedar::Clock::now());
    report.figures.matches = delivery.sent.size();
    seconds["grants"] = stopwatch.lap();
    return in_use_after(inputs, delivery.sent);
  };
  const auto time = [&](driver::Phase phase) {
    seconds[std::array{"accounting", "plan", "negotiate"}[static_cast<std::size_t>(phase)]] = stopwatch.lap();
  };
  CycleAccounts accounts(store_, log_);
  const driver::Outcome outcome = driver::run_cycle({pool, demand, site.policy, world}, accounts, engine_,
                                                    {.sink = tell_schedds, .on_end_of = time});
  describe(outcome.inputs, outcome.decisions, report);
  seconds["accounting"] += stopwatch.lap();
  report.figures.failed_submitters = gathered.schedds->failed_submitters();
  report.figures.end = std::time(nullptr);
  return report;
}

}  // namespace updraft::daemon
