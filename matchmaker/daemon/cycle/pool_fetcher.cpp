#include "matchmaker/daemon/cycle/pool_fetcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/stopwatch.hpp"
#include "host/cedar/error.hpp"

namespace updraft::daemon {
namespace {

using cedar::Clock;

clients::AdSource collector_of(const Site& site, std::size_t index, Clock::time_point deadline) {
  return {site.client,
          clients::located(site.collectors[index % site.collectors.size()], site.config),
          {site.settings.collector_timeout, deadline}};
}

}  // namespace

void PoolFetcher::update_submitters(const clients::AdSource& collector, const Site& site, Log& log, Occasion occasion) {
  const bool is_rescheduled = Clock::now() < rescheduled_until_;
  if (!pool_.update_submitters(collector, site, log, occasion) && !is_rescheduled) return;
  if (known_requests_.follow(pool_.submitters(), {is_rescheduled, are_machines_left_})) owe_round();
}

FetchedPool PoolFetcher::resident_with(std::unique_ptr<Schedds> schedds) const {
  return {pool_.slots().ads().copy(), &pool_.slots().claim_ids(), std::move(schedds), pool_.pulse().started};
}

bool PoolFetcher::widen_job_attributes(const ads::AdList& slots, const policy::Policy& policy) {
  pool::AttributeNames needed = pool::job_attributes_for(slots, policy);
  if (std::ranges::includes(job_attributes_, needed, needed.key_comp())) return false;
  job_attributes_ = std::move(needed);
  return true;
}

bool PoolFetcher::start_asking(Schedds& schedds, const Site& site, Clock::time_point deadline,
                               const Schedds::Choice& is_chosen) {
  return schedds.ask_for_requests(fmt::to_string(fmt::join(job_attributes_, ",")),
                                  std::min(deadline, Clock::now() + site.settings.most_per_spin), is_chosen);
}

FetchedPool PoolFetcher::fetch_from(const clients::AdSource& collector, const std::shared_ptr<const Site>& site,
                                    Log& log, Clock::time_point deadline) {
  const auto everybody = [](const SubmitterAd&) { return true; };
  base::Stopwatch stopwatch;
  update_submitters(collector, *site, log, Occasion::kCycle);
  slow_schedds_.look_at_calls();
  auto schedds = std::make_unique<Schedds>(site, pool_.submitters(), slow_schedds_, known_requests_, log);
  if (!job_attributes_.empty()) start_asking(*schedds, *site, deadline, everybody);

  pool_.update_slots(collector, *site, Occasion::kCycle);
  FetchedPool fetched = resident_with(std::move(schedds));
  fetched.seconds_at_collector = stopwatch.lap();
  log.say("Phase 2:  Taking the schedds' requests, for {} slots from {} ...", fetched.slots.size(),
          collector.address().text);
  if (widen_job_attributes(fetched.slots, site->policy)) {
    fetched.schedds->wait_for_requests();
    start_asking(*fetched.schedds, *site, deadline, everybody);
  }
  owe_nothing();
  return fetched;
}

FetchedPool PoolFetcher::fetch_for_cycle(const std::shared_ptr<const Site>& site, Log& log) {
  const Clock::time_point deadline = Clock::now() + site->settings.most_per_cycle;
  std::optional<FetchedPool> empty_pool;
  for (std::size_t tried = 0; tried < site->collectors.size(); ++tried) {
    const std::size_t index = (last_collector_ + tried) % site->collectors.size();
    try {
      FetchedPool fetched = fetch_from(collector_of(*site, index, deadline), site, log, deadline);
      if (fetched.slots.empty()) {
        fetched.schedds->wait_for_requests();
        empty_pool = std::move(fetched);
        continue;
      }
      last_collector_ = index;
      return fetched;
    } catch (const cedar::WireError& error) {
      log.say("ERROR: the collector {} failed: {}.", site->collectors[index].text, error.what());
    }
  }
  if (!empty_pool && Clock::now() >= deadline)
    throw cedar::WireError("NEGOTIATOR_MAX_TIME_PER_CYCLE is too short to fetch the ads");
  if (!empty_pool) throw cedar::WireError("no collector answers, so there is no cycle and nobody's usage changes");
  return *std::move(empty_pool);
}

bool PoolFetcher::has_idle_jobs() const { return std::ranges::any_of(pool_.submitters(), &SubmitterAd::has_idle_jobs); }

void PoolFetcher::note_reschedule() {
  constexpr std::chrono::seconds kOvertaking{2};  // The schedd's ads travel apart from the command.
  rescheduled_until_ = Clock::now() + kOvertaking;
}

void PoolFetcher::owe_nothing() {
  owed_from_ = Clock::time_point::max();
  is_round_wished_ = false;
}

Schedds::Choice PoolFetcher::is_due() const {
  return [this, now = Clock::now()](const SubmitterAd& submitter) { return known_requests_.is_due(submitter, now); };
}

bool PoolFetcher::start_asking_for_round(Schedds& schedds, const Site& site, const Schedds::Choice& is_chosen) {
  const Clock::time_point now = Clock::now();
  const bool asks = start_asking(schedds, site, now + site.settings.most_per_cycle, [&](const SubmitterAd& submitter) {
    return is_chosen(submitter) && !schedds.was_asked(submitter) && now >= known_requests_.next_call(submitter);
  });
  has_asked_ = has_asked_ || asks;
  return asks;
}

std::optional<FetchedPool> PoolFetcher::fetch_for_round(const std::shared_ptr<const Site>& site, Log& log) {
  if (!pool_.may_be_asked(Clock::now())) return std::nullopt;
  const clients::AdSource collector =
      collector_of(*site, last_collector_, Clock::now() + site->settings.most_per_cycle);
  update_submitters(collector, *site, log, Occasion::kQuickRound);
  if (!has_idle_jobs()) return std::nullopt;

  std::unique_ptr<Schedds> schedds;
  const auto call_schedds = [&] {
    if (!schedds) schedds = std::make_unique<Schedds>(site, pool_.submitters(), slow_schedds_, known_requests_, log);
  };
  // These answers cost less than the slots do, and most say that nothing has changed.
  if (!is_round_owed() && has_free_slots_ && std::ranges::any_of(pool_.submitters(), is_due())) {
    call_schedds();
    if (start_asking_for_round(*schedds, *site, is_due())) {
      if (schedds->wait_for_requests()) owe_round();
      update_submitters(collector, *site, log, Occasion::kQuickRound);  // For a pulse that is fresh again.
    }
  }
  if (!is_round_owed() && !pool_.are_slots_worth_a_look(Clock::now(), is_round_wished_)) return std::nullopt;
  const SlotNews news = pool_.update_slots(collector, *site, Occasion::kQuickRound);
  if (!is_round_owed() && !is_round_wished_ && !news.has_changed) return std::nullopt;
  owe_nothing();
  call_schedds();
  return resident_with(std::move(schedds));
}

void PoolFetcher::take_new_requests(FetchedPool& fetched, const Site& site) {
  if (widen_job_attributes(fetched.slots, site.policy)) fetched.schedds->forget_who_was_asked();
  take_requests(fetched, site, is_due());
}

bool PoolFetcher::take_requests(FetchedPool& fetched, const Site& site, const Schedds::Choice& is_chosen) {
  const bool asks = start_asking_for_round(*fetched.schedds, site, is_chosen);
  if (asks) fetched.schedds->wait_for_requests();
  return asks;
}

}  // namespace updraft::daemon
