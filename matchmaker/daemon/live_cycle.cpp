#include "matchmaker/daemon/live_cycle.hpp"

#include "host/text/stopwatch.hpp"
#include "matchmaker/cycle/partition_ledgers.hpp"
#include "matchmaker/cycle/pieces.hpp"
#include "matchmaker/cycle/quotas.hpp"
#include "matchmaker/daemon/granted_ad.hpp"
#include "matchmaker/daemon/verdicts.hpp"
#include "matchmaker/snapshot/faults.hpp"
#include "matchmaker/snapshot/observations.hpp"
#include "matchmaker/snapshot/owners.hpp"
#include "matchmaker/snapshot/runaways.hpp"

namespace updraft::daemon {
namespace {

using cycle::Grant;
using cycle::Inputs;

void advance(accounting::Book& book, const std::map<std::string, accounting::Usage>& usage,
             const snapshot::Demand& demand, const policy::Policy& policy, classad::Epoch now,
             kernels::Backend& backend) {
  accounting::advance(book, snapshot::observe(usage, demand, policy.groups), static_cast<std::int64_t>(now),
                      policy.half_life, policy.factor_function(), backend);
}

snapshot::Demand demand_of(Schedds& schedds, const snapshot::Pool& pool, const policy::Policy& policy,
                           classad::World world, Log& log) {
  snapshot::Demand demand = schedds.make_demand();
  bar_runaways(demand, demand.ads.names(), pool.ads, world);
  for (const text::Diagnostic& warning : warnings_of(demand))
    log.once("at " + warning.where.file + ", " + warning.cause);
  if (!policy.partitions.empty()) demand.accounts = accounts_of(demand, world);
  for (const text::Diagnostic& doubt : doubts_about_partitions(pool, demand, policy))
    log.once(doubt.cause + ": " + doubt.remedy);
  return demand;
}

bool is_supported(const classad::Ad& slot, Log& log) {
  if (const classad::Expr* offline = slot.find("Offline"); offline != nullptr && offline->value.is_true()) {
    log.once("offline ads are not supported: their slots are not matched, so condor_rooster wakes no machine");
    return false;
  }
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
  const std::vector<cycle::GroupQuota> quotas = cycle::assign_quotas(inputs.policy, inputs.pool.weight_for_quotas);
  for (policy::GroupId id = 0; id < groups.size(); ++id) {
    report.groups[groups[id].name] = {quotas[id].own, quotas[id].subtree, 0, decisions.groups[id].usage};
  }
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
void LiveCycles::allow_for_restarts(const Site& site, const Gathered& gathered, const accounting::Book& book,
                                    std::int64_t now) {
  const auto since = [&](std::int64_t time) {
    return std::chrono::seconds(now - std::clamp<std::int64_t>(time, 0, now));
  };
  const std::optional<std::int64_t> started = gathered.collector_started;
  const bool had_ad = std::exchange(collector_had_ad_, started.has_value());
  Duration rest = known_collector_start_ ? Duration() : OpenGrants::kLag - since(last_update(book).value_or(0));
  if (started ? started > known_collector_start_ : had_ad) {
    rest = std::max(
        rest, site.settings.startd_update_interval - since(known_collector_start_.emplace(started.value_or(now))));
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

snapshot::Pool LiveCycles::survey(const Site& site, Gathered& gathered, const accounting::Book& book,
                                  classad::World world) {
  const cedar::Clock::time_point now = cedar::Clock::now();
  allow_for_restarts(site, gathered, book, static_cast<std::int64_t>(world.now));
  const std::set<std::string> unused = gathered.claims.still_offered(open_grants_.claim_ids(now));
  gathered.claims.drop_if([&](const std::string& id) { return unused.contains(id); });
  warn_of_unread_attributes(gathered.slots, log_);
  snapshot::Pool pool = snapshot::survey_pool(gathered.slots, site.policy, world, [&](const classad::Ad& slot) {
    return is_supported(slot, log_) && gathered.claims.has_any(slot);
  });
  for (const text::Diagnostic& warning : snapshot::warnings_of(pool.faults, pool.all_ads)) log_.once(warning.cause);
  open_grants_.settle(pool, unused, now);
  unseen_.add_to(pool, now);
  return pool;
}

void LiveCycles::end_leases(classad::Epoch now) {
  std::vector<accounting::Change> changes;
  store_.change(AccountantStore::kCycle,
                [&](accounting::Book& book) { return changes = lapse_leases(book, static_cast<std::int64_t>(now)); });
  for (const accounting::Change& change : changes)
    log_.say("{}: {}: {} -> {}", change.name, change.what, change.from, change.to);
}

/// As in HTCondor, a match counts as usage from now on, so a job that ends before the next cycle is charged too.
void LiveCycles::charge(const Inputs& inputs, std::span<const Grant> sent, const shares::Ledgers& partition_ledgers) {
  std::map<std::string, accounting::Usage> usage = inputs.pool.usage;
  for (const Grant& grant : sent) {
    const snapshot::Offer& offer = inputs.pool.offers[grant.offer];
    usage[inputs.demand.submitters[grant.submitter].name] += {1, grant.weight};
    if (!offer.holder.empty() && !offer.charged_to.empty()) usage[offer.charged_to] += {-1, -offer.weight};
  }
  store_.change(
      "",
      [&](accounting::Book& book) {
        advance(book, usage, inputs.demand, inputs.policy, inputs.world.now, engine_.backend);
        return std::vector<accounting::Change>();
      },
      &partition_ledgers);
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
  accounting::Book book = store_.book();
  if (!lapse_leases(book, static_cast<std::int64_t>(world.now)).empty()) end_leases(world.now);
  const snapshot::Pool pool = survey(site, gathered, book, world);
  const snapshot::Demand demand = demand_of(*gathered.schedds, pool, site.policy, world, log_);
  shares::Ledgers partition_ledgers = store_.partition_ledgers();
  cycle::advance_ledgers(partition_ledgers, pool, site.policy, static_cast<std::int64_t>(world.now));
  advance(book, pool.usage, demand, site.policy, world.now, engine_.backend);
  const accounting::Ledger ledger = ledger_of(book);
  seconds["accounting"] = stopwatch.lap();

  log_.say("Phase 3:  Negotiating {} requests of {} submitters for {} offers ...", demand.ads.size(),
           demand.submitters.size(), pool.offers.size());
  const Inputs inputs{pool, demand, site.policy, ledger, world, &partition_ledgers};
  const cycle::Decisions decisions = cycle::negotiate(inputs, engine_, [&] { seconds["plan"] = stopwatch.lap(); });
  seconds["negotiate"] = stopwatch.lap();

  const Delivery delivery = deliver(inputs, decisions, gathered, log_, match_log);
  open_grants_.add(inputs, decisions.rejections, delivery.tried, cedar::Clock::now());
  seconds["grants"] = stopwatch.lap();

  cycle::charge_grants(partition_ledgers, inputs, delivery.sent);
  cycle::keep_standings(partition_ledgers, site.policy, decisions);
  charge(inputs, delivery.sent, partition_ledgers);
  describe(inputs, decisions, report);
  seconds["accounting"] += stopwatch.lap();
  report.figures.matches = delivery.sent.size();
  report.figures.failed_submitters = gathered.schedds->failed_submitters();
  report.figures.end = std::time(nullptr);
  return report;
}

}  // namespace updraft::daemon
