#include "matchmaker/daemon/cycle/pool_fetcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/stopwatch.hpp"
#include "host/cedar/error.hpp"
#include "host/cedar/transport/hosts.hpp"

namespace updraft::daemon {
namespace {

using cedar::Clock;

/// A collector also lists others that report to it: from other ports, other machines, or behind its own shared port.
bool may_be_of(const cedar::Address& collector, const cedar::WireAd& ad, bool by_machine) try {
  const cedar::Address address = cedar::Address::parse(ad.string("MyAddress"));
  const auto name_at = [](const cedar::Address& at) {
    return at.shared_port_name.empty() ? "collector" : at.shared_port_name;
  };
  return address.port == collector.port && name_at(address) == name_at(collector) &&
         (!by_machine || std::ranges::count(cedar::addresses_of(collector.host), address.host) > 0);
} catch (const cedar::WireError&) {
  return false;
}

std::optional<std::int64_t> start_of(const clients::AdSource& collector, Log& log) {
  const cedar::WireAd query =
      clients::query_for("Collector").set("Projection", "Name CondorVersion DaemonStartTime MyAddress");
  std::vector<cedar::WireAd> ads = collector.ads(cedar::Command::kQueryCollectors, query);
  for (const bool by_machine : {false, true}) {
    if (ads.size() > 1)
      std::erase_if(ads, [&](const cedar::WireAd& ad) { return !may_be_of(collector.address(), ad, by_machine); });
  }
  if (ads.empty()) return std::nullopt;
  note_version("the collector " + collector.address().text, ads.front(), log);
  return classad::truncate(ads.front().number("DaemonStartTime").value_or(0));
}

}  // namespace

FetchedPool PoolFetcher::fetch_from(const clients::AdSource& collector, const std::shared_ptr<const Site>& site,
                                    Log& log, Clock::time_point deadline) {
  base::Stopwatch stopwatch;
  FetchedPool fetched;
  fetched.collector_started = start_of(collector, log);
  fetched.schedds = std::make_unique<Schedds>(site, fetch_submitters(collector, *site, log), slow_schedds_, log);
  const auto ask = [&](const pool::AttributeNames& names) {
    fetched.schedds->ask_for_requests(fmt::to_string(fmt::join(names, ",")),
                                      std::min(deadline, Clock::now() + site->settings.most_per_spin));
  };
  if (job_attributes_) ask(*job_attributes_);

  fetched.claims = Claims(collector);
  fetched.slots = slot_fetcher_.fetch(collector, &site->policy);
  fetched.seconds_at_collector = stopwatch.lap();
  log.say("Phase 2:  Taking the schedds' requests, for {} slots from {} ...", fetched.slots.size(),
          collector.address().text);
  pool::AttributeNames needed = pool::job_attributes_for(fetched.slots, site->policy);
  if (job_attributes_) fetched.schedds->wait_for_requests();
  if (!job_attributes_ || !std::ranges::includes(*job_attributes_, needed, needed.key_comp())) {
    ask(job_attributes_.emplace(std::move(needed)));
    fetched.schedds->wait_for_requests();
  }
  return fetched;
}

FetchedPool PoolFetcher::fetch(const std::shared_ptr<const Site>& site, Log& log) {
  const Clock::time_point deadline = Clock::now() + site->settings.most_per_cycle;
  std::optional<FetchedPool> empty_pool;
  for (std::size_t tried = 0; tried < site->collectors.size(); ++tried) {
    const std::size_t index = (last_collector_ + tried) % site->collectors.size();
    try {
      const clients::AdSource collector(site->client, clients::located(site->collectors[index], site->config),
                                        {site->settings.collector_timeout, deadline});
      FetchedPool fetched = fetch_from(collector, site, log, deadline);
      if (fetched.slots.empty()) {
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

}  // namespace updraft::daemon
