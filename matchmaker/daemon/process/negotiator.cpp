#include "matchmaker/daemon/process/negotiator.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/base/output_file.hpp"
#include "host/cedar/error.hpp"
#include "host/config/reader.hpp"
#include "matchmaker/clients/host_facts.hpp"
#include "matchmaker/daemon/commands/command_server.hpp"
#include "matchmaker/daemon/cycle/live_cycle.hpp"
#include "matchmaker/daemon/process/failed_start.hpp"
#include "matchmaker/daemon/process/keep_alive.hpp"
#include "matchmaker/daemon/process/privileges.hpp"
#include "matchmaker/daemon/process/schedule.hpp"

namespace updraft::daemon {
namespace {

using cedar::Clock;

/// What outlives every configuration.
struct Process {
  const Launch& launch;
  const Inheritance& inheritance;
  KeyKeeper& keys;
  Log& log;

  [[nodiscard]] std::shared_ptr<const Site> site_of(config::Config config, base::Diagnostics warnings) const {
    auto site = std::make_shared<Site>(
        std::move(config), [keeper = &keys] { return keeper->read(); }, inheritance.family, warnings);
    log.warn(warnings);
    return site;
  }
};

config::Config read_config(const Launch& launch, base::Diagnostics& warnings) {
  config::Config config = launch.read_config(warnings);
  clients::add_host_facts(config);
  return config;
}

LogFile log_for(const Launch& launch, const config::Config& config) {
  LogFile file = main_log(config);
  if (launch.logs_to_terminal) file.path.clear();
  return file;
}

/// Each schedd takes a few descriptors, and all are called at once.
void allow_many_connections() {
  rlimit descriptors{};
  if (::getrlimit(RLIMIT_NOFILE, &descriptors) != 0) return;
  descriptors.rlim_cur = descriptors.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &descriptors);
}

class Negotiator {
 public:
  Negotiator(const Process& process, std::shared_ptr<const Site> site)
      : process_(process),
        log_(process.log),
        site_(std::move(site)),
        workers_(process.launch.threads),
        backend_(process.launch.make_backend(workers_, [this](const std::string& cause) { note_fallback(cause); })),
        store_(state_path(site_->config), *site_, log_),
        publisher_(store_, log_),
        command_server_(*site_, process.inheritance, process.launch.port, {store_, publisher_, events_, log_},
                        metrics_),
        cycles_(store_, log_, {*backend_, workers_}) {
    adopt_site();
    command_server_.open();
    if (const std::string& file = process.launch.pid_file; !file.empty()) {
      attempt([&] { base::replace_file(file, fmt::format("{}\n", ::getpid())); });
    }
  }

  void run() {
    constexpr std::chrono::seconds kLookAtState{1};
    while (true) {
      keep_alive_.send_if_due(*site_);
      const Settings& settings = site_->settings;
      const std::set<Event> events = events_.take(
          std::min({schedule_.next_cycle(settings), schedule_.next_round(settings), Clock::now() + kLookAtState}));
      if (events.contains(Event::kStop) || events.contains(Event::kStopFast)) break;
      react_to(events);
      if (Clock::now() >= schedule_.next_cycle(site_->settings)) run_cycle();
      if (Clock::now() >= schedule_.next_round(site_->settings)) run_quick_round();
      keep_collectors_current();
    }
    store_.keep_up();
    if (store_.unwritten_for()) log_.error("The latest changes and usage could not be written, and are lost.");
    publisher_.withdraw();
    log_.say("**** Updraft (pid {}) is stopping", ::getpid());
  }

 private:
  void react_to(const std::set<Event>& events) {
    PoolFetcher& fetcher = cycles_.fetcher();
    if (events.contains(Event::kReconfigure)) reconfigure();
    if (events.contains(Event::kReconfigure) || events.contains(Event::kAccountsChanged)) note_new_limits();
    if (fetcher.has_late_answer()) schedule_.ask_for_cycle();
    if (!events.contains(Event::kReschedule)) return;
    fetcher.note_reschedule();
    schedule_.ask_for_cycle();
    schedule_.ask_for_round(Clock::now());
  }

  void note_new_limits() {
    cycles_.fetcher().owe_round();
    schedule_.ask_for_round(Clock::now());
  }

  void note_fallback(const std::string& cause) {
    log_.say("WARNING: {}", cause);
    metrics_.count(Metrics::Counter::kFallbacks);
  }

  template <class Step>
  bool attempt(const Step& step) try {
    step();
    return true;
  } catch (const kernels::DeviceError&) {
    throw;  // Only `--backend cuda` lets one through, and most last until the master starts a new process.
  } catch (const std::exception& error) {
    log_.error(error.what());
    return false;
  }

  void adopt_site() {
    command_server_.set_site(*site_);
    publisher_.set_site(site_, command_server_.address());
    next_update_ = {};
    match_log_.reset();
    if (const std::optional<LogFile> file = match_log(site_->config); file && !process_.launch.logs_to_terminal) {
      attempt([&] { match_log_ = std::make_unique<Log>(*file); });
    }
    if (const std::string& file = site_->settings.address_file; !file.empty()) {
      attempt([&] { base::replace_file(file, fmt::format("{}\n{}\n", command_server_.address(), cedar::kVersion)); });
    }
    attempt([&] { metrics_.expose(site_->settings.metrics); });
    log_.say("{} answers at {}", site_->settings.name, command_server_.address());
  }

  void reconfigure() {
    log_.say("Reading the configuration again.");
    const bool is_read = attempt([&] {
      base::Diagnostics warnings;
      config::Config config = read_config(process_.launch, warnings);
      log_.move_to(log_for(process_.launch, config));
      if (state_path(config) != store_.path()) log_.once("the state moves only when the negotiator is restarted");
      if (!process_.keys.reads_as(config))
        log_.once("keys and tokens are looked for in new places only when the negotiator is restarted");
      site_ = process_.site_of(std::move(config), std::move(warnings));
      adopt_site();
    });
    if (!is_read) log_.error("The configuration stays as it was.");
  }

  void run_cycle() {
    if (site_->settings.rereads_before_cycle) reconfigure();
    const Clock::time_point start = Clock::now();
    log_.say("---------- Started Negotiation Cycle ----------");
    CycleReport report;
    if (!attempt([&] { report = cycles_.run(site_, match_log_.get()); })) {
      metrics_.count(Metrics::Counter::kFailedCycles);
      schedule_.note_failed_cycle(Clock::now());
      return;
    }
    log_.say("{}", summary_of(report.figures));
    attempt([&] {
      publisher_.add_cycle(std::move(report));
      publisher_.publish_records();
      metrics_.count_cycle(*publisher_.last_cycle(), store_.records(), backend_->name());
    });
    log_.say("---------- Finished Negotiation Cycle ----------");
    schedule_.note_cycle({start, Clock::now()});
    next_update_ = {};
    ::malloc_trim(0);
  }

  void run_quick_round() {
    using enum Schedule::Reach;
    const Clock::time_point start = Clock::now();
    std::optional<RoundReport> report;
    attempt([&] {
      try {
        report = cycles_.run_quick_round(site_, match_log_.get());
      } catch (const cedar::WireError&) {  // NOLINT(bugprone-empty-catch): the next cycle reports it.
      }
    });
    if (!report) {
      schedule_.note_failed_round(Clock::now());
      return;
    }
    const Schedule::Reach at_least = cycles_.fetcher().has_idle_jobs() ? kCollector : kNoIdleJobs;
    schedule_.note_round({start, Clock::now()}, report->matches > 0         ? kMatches
                                                : report->has_asked_schedds ? kSchedds
                                                                            : at_least);
    metrics_.count_round(*report);
    if (report->matches == 0) return;
    log_.say("A quick round made {} in {:.3f} s.",
             report->matches == 1 ? "1 match" : fmt::format("{} matches", report->matches),
             std::chrono::duration<double>(Clock::now() - start).count());
  }

  [[nodiscard]] std::string summary_of(const CycleFigures& cycle) const {
    std::string summary =
        fmt::format("{} matches for {} idle jobs, on {}. Seconds:", cycle.matches, cycle.idle_jobs, backend_->name());
    for (const auto& [phase, seconds] : cycle.seconds) summary += fmt::format(" {} {:.3f}", phase, seconds);
    return summary;
  }

  void keep_collectors_current() {
    store_.keep_up();
    metrics_.show_unwritten_state(store_.unwritten_for());
    metrics_.count_readings(cycles_.fetcher().take_slot_news());
    if (store_.was_changed_by_others()) {
      note_new_limits();
      attempt([&] { publisher_.publish_records(); });
    }
    if (Clock::now() < next_update_) return;
    publisher_.publish_self();
    next_update_ = Clock::now() + site_->settings.update_interval;
  }

  Process process_;
  Log& log_;
  Events events_;
  Metrics metrics_;
  std::shared_ptr<const Site> site_;
  kernels::Workers workers_;
  std::unique_ptr<kernels::Backend> backend_;
  AccountantStore store_;
  AdPublisher publisher_;
  CommandServer command_server_;
  LiveCycles cycles_;
  std::unique_ptr<Log> match_log_;
  Schedule schedule_;
  KeepAlive keep_alive_{process_.inheritance, log_};
  Clock::time_point next_update_;
};

}  // namespace

void serve(const Launch& launch) {
  Events::block_own_signals();
  allow_many_connections();
  const Inheritance inheritance(config::process_environment());
  inheritance.drop_the_rest();
  base::Diagnostics warnings;
  config::Config config = read_config(launch, warnings);
  KeyKeeper keys(config);
  settle_as_condor(config, state_path(config));
  Log log(log_for(launch, config));
  log.say("**** Updraft {} (pid {}) is starting as the negotiator", UPDRAFT_RELEASE, ::getpid());
  note_that_log_is_open();
  try {
    const Process process{launch, inheritance, keys, log};
    Negotiator(process, process.site_of(std::move(config), std::move(warnings))).run();
  } catch (const std::exception& error) {
    if (!launch.logs_to_terminal) log.error(error.what());
    throw;
  }
}

}  // namespace updraft::daemon
