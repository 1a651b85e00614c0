// `serve --shadow`: cycles that change nothing, each set beside what the pool's own negotiator then brought about.
#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <thread>

#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/driver/driver.hpp"
#include "matchmaker/pool/jobs/queue.hpp"

namespace updraft::cli {
namespace {

/// What a cycle saw and would have done.
struct Forecast {
  std::int64_t time;
  clients::ClaimedSlots claimed;
  std::map<std::string, std::size_t> claims{};  ///< That it would have led to, by submitter.
};

std::size_t claims_since(const Forecast& forecast, const std::string& submitter,
                         std::span<const clients::ClaimedSlot> held) {
  std::set<std::pair<std::string_view, std::int64_t>> old;
  if (const auto before = forecast.claimed.find(submitter); before != forecast.claimed.end()) {
    for (const clients::ClaimedSlot& slot : before->second) old.emplace(slot.name, slot.since);
  }
  return static_cast<std::size_t>(std::ranges::count_if(
      held, [&](const clients::ClaimedSlot& slot) { return !old.contains({slot.name, slot.since}); }));
}

void compare(const Forecast& forecast, const clients::ClaimedSlots& claimed, std::ostream& out) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> rows;
  for (const auto& [name, claims] : forecast.claims) rows[name].first = claims;
  for (const auto& [name, held] : claimed) {
    if (const std::size_t claims = claims_since(forecast, name, held); claims > 0) rows[name].second = claims;
  }
  std::size_t in_common = 0;
  std::size_t in_all = 0;
  Table table("lrrr");
  table.add({"  Submitter", "Updraft", "The pool", "Difference"});
  for (const auto& [name, claims] : rows) {
    const auto [ours, theirs] = claims;
    in_common += std::min(ours, theirs);
    in_all += std::max(ours, theirs);
    const auto more = static_cast<std::int64_t>(ours - theirs);
    table.add({"  " + name, std::to_string(ours), std::to_string(theirs), more == 0 ? "" : fmt::format("{:+}", more)});
  }
  out << fmt::format(
      "Slots claimed since the cycle of {}: {}\n", date(forecast.time),
      rows.empty() ? "none, as Updraft had it" : fmt::format("{} of {} agree by submitter", in_common, in_all));
  if (!rows.empty()) table.print(out);
}

class Shadow {
 public:
  Shadow(const ServeOptions& options, const Console& console)
      : console_(console),
        site_(options.site, console),
        collectors_(
            options.collectors.empty()
                ? site_.config().find("COLLECTOR_HOST").value_or(config::Setting{"COLLECTOR_HOST", "", {"updraft"}})
                : config::Setting{"--pool", options.collectors, {"--pool"}}),
        workers_(options.engine.threads.value_or(kernels::Workers::available())),
        backend_(make_backend(options.engine.backend, workers_,
                              [this](const std::string& cause) { warnings_.push_back({{"updraft"}, cause}); })) {}

  [[nodiscard]] std::chrono::seconds interval() const { return std::chrono::seconds(policy_.interval); }

  /// Compares the last forecast with the pool as it is, and makes the next if one is wanted.
  void look(bool wants_cycle) {
    base::Stopwatch stopwatch;
    const std::optional<Forecast> last = std::exchange(forecast_, std::nullopt);
    const clients::PoolReader pool(site_.config(), collectors_, &policy_, warnings_);
    Forecast forecast{static_cast<std::int64_t>(clock_time()), clients::claimed_slots(pool.slots())};
    if (last) compare(*last, forecast.claimed, console_.out);
    if (wants_cycle) {
      run_cycle(pool, stopwatch, forecast);
      forecast_ = std::move(forecast);
    }
    console_.out.flush();
    warn(console_, std::exchange(warnings_, {}));
  }

 private:
  void run_cycle(const clients::PoolReader& pool, base::Stopwatch& stopwatch, Forecast& forecast) {
    const ads::AdList jobs = pool.jobs("JobStatus == 1 || JobStatus == 2 || JobStatus == 6");
    const ads::AdList submitters = pool.submitters();
    accounts_.records = pool.records(policy_.factor_function());
    accounts_.is_listing = true;
    const double fetching = stopwatch.lap();
    const classad::EvalGlobals globals(classad::Epoch{forecast.time}, &policy_.user_maps);
    const pool::Snapshot taken = pool::take_snapshot({pool.slots(), jobs, submitters}, policy_, globals, workers_);
    const pool::Demand& demand = taken.queue.demand;
    std::ranges::move(warnings_of(taken.pool, demand, policy_), std::back_inserter(warnings_));
    const negotiation::Decisions decisions =
        driver::run_cycle({taken.pool, demand, policy_, globals}, accounts_, {*backend_, workers_}).decisions;
    for (const negotiation::Match& match : decisions.matches)
      forecast.claims[demand.submitters[match.submitter].name] += 1 + match.also_starts.size();
    console_.out << fmt::format("{}: {} for {} on {}. The cycle took {:.3f} s, and fetching {:.3f} s.\n",
                                date(forecast.time), counted(decisions.matches.size(), "match", "es"),
                                counted(taken.queue.census.idle, "idle job"), counted(taken.pool.slots, "slot"),
                                stopwatch.lap(), fetching);
  }

  const Console& console_;
  Configuration site_;
  policy::Policy policy_ = site_.policy();
  config::Setting collectors_;
  base::Diagnostics warnings_;
  kernels::Workers workers_;
  std::unique_ptr<kernels::Backend> backend_;
  std::optional<Forecast> forecast_;
  driver::AccountsInMemory accounts_;  // The pool's records, and the partitions' usage since we started to watch.
};

}  // namespace

void run_shadow(const ServeOptions& options, const Console& console) {
  Shadow shadow(options, console);
  auto next = std::chrono::steady_clock::now();
  shadow.look(true);  // A pool that cannot be read at all is a mistake of the user's.
  for (std::size_t done = 1; done <= options.cycles.value_or(SIZE_MAX); ++done) {
    std::this_thread::sleep_until(next = std::max(next + shadow.interval(), std::chrono::steady_clock::now()));
    try {
      shadow.look(done != options.cycles);
    } catch (const std::runtime_error& error) {
      warn(console, base::Diagnostic{{"updraft"}, error.what()});
    }
  }
}

}  // namespace updraft::cli
