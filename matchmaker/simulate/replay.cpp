#include "matchmaker/simulate/replay.hpp"

#include <algorithm>
#include <queue>

#include "matchmaker/simulate/job_queue.hpp"
#include "matchmaker/simulate/machines.hpp"

namespace updraft::simulate {
namespace {

/// While no job comes or goes, only the clock and the priorities could change a cycle's mind. So it runs this seldom.
constexpr std::int64_t kQuietInterval = 3600;
/// For so long, jobs that are left in an empty pool get their chance.
constexpr std::int64_t kLastChance = std::int64_t{7} * 24 * 3600;

class Replay {
 public:
  Replay(Scenario scenario, const plan::Engine& engine) : scenario_(std::move(scenario)), engine_(engine) {
    accounts_.records = std::move(scenario_.records);
    accounts_.histories = std::move(scenario_.histories);
    for (auto& [name, record] : accounts_.records) record.updated.reset();
    for (auto& [name, history] : accounts_.histories) history.updated.reset();
    list_jobs();
  }

  Replayed run(const OnProgress& on_progress) {
    for (std::optional<std::int64_t> next = start_; next; next = next_tick()) {
      now_ = *next;
      const bool has_ended = end_jobs();
      for (; next_arrival() <= now_; arrivals_.pop(), ++arrived_) queue_.submit(arrivals_.top().second);
      has_started_ = false;
      if (has_ended || is_worth_a_cycle()) run_cycle();
      on_progress(static_cast<double>(arrived_ - queue_.idle_jobs()) /
                  static_cast<double>(std::max<std::size_t>(result_.jobs.size(), 1)));
    }
    for (const shares::Account& account : result_.accounts) {
      const auto record = accounts_.records.find(account.submitter);
      result_.factors.push_back(record != accounts_.records.end() ? record->second.factor
                                                                  : policy_.factor_for_newcomer(account.submitter));
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] classad::EvalGlobals globals() const { return {classad::Epoch{now_}, &policy_.user_maps}; }
  [[nodiscard]] const Timing& timing_of(std::uint32_t job) const { return scenario_.trace.timings[job]; }
  [[nodiscard]] bool is_worth_a_cycle() const { return queue_.idle_jobs() > 0 && machines_.any_free(); }

  [[nodiscard]] std::int64_t next_arrival() const { return arrivals_.empty() ? INT64_MAX : arrivals_.top().first; }

  void list_jobs() {
    auto jobs = ads::indices_where(fate_of_.size(), [&](std::uint32_t job) { return queue_.takes(job); });
    std::ranges::stable_sort(jobs, {}, [&](std::uint32_t job) { return timing_of(job).submitted; });
    std::vector<bool> follows_another(fate_of_.size());
    for (const Dependency& dependency : scenario_.trace.dependencies) {
      follows_another[dependency.job] = true;
      followers_.emplace(dependency.preceding, &dependency);
    }
    std::map<shares::Account, std::uint32_t> numbers;
    for (const std::uint32_t job : jobs) {
      if (!follows_another[job]) arrivals_.emplace(timing_of(job).submitted, job);
      const auto [number, added] = numbers.try_emplace(queue_.account_of(job), numbers.size());
      if (added) result_.accounts.push_back(number->first);
      fate_of_[job] = result_.jobs.size();
      result_.jobs.push_back({number->second, timing_of(job).submitted - start_, timing_of(job).duration});
    }
    result_.jobs_skipped = fate_of_.size() - jobs.size();
    result_.cores = machines_.cores();
    result_.warnings = warnings_of(whole_.pool, whole_.queue.demand, policy_);
  }

  [[nodiscard]] std::optional<std::int64_t> next_tick() const {
    std::int64_t due = next_arrival();
    if (!running_.empty()) due = std::min(due, running_.begin()->first);
    if (is_worth_a_cycle() && now_ - last_change_ < kLastChance)
      due = std::min(due, now_ + (has_started_ ? 0 : kQuietInterval));
    if (due == INT64_MAX) return std::nullopt;
    return now_ + std::max<std::int64_t>(1, (due - now_ + policy_.interval - 1) / policy_.interval) * policy_.interval;
  }

  bool end_jobs() {
    const auto end = running_.upper_bound(now_);
    const bool any = end != running_.begin();
    for (auto entry = running_.begin(); entry != end; entry = running_.erase(entry)) {
      queue_.end(entry->second.job);
      machines_.release(entry->second.claim);
    }
    if (any || next_arrival() <= now_) last_change_ = now_;
    return any;
  }

  void run_cycle() {
    const pool::Demand demand = is_worth_a_cycle() ? queue_.make_demand() : pool::Demand();
    if (demand.ads.empty()) {
      charge(accounts_, machines_.in_use(), demand, policy_, globals().now, engine_.backend);
      return;
    }
    const auto start_jobs = [&](const negotiation::Inputs& inputs, const negotiation::Decisions& decisions) {
      for (const negotiation::Match& match : decisions.matches) {
        start_job(inputs, match, match.request);
        for (const std::uint32_t request : match.also_starts) start_job(inputs, match, request);
      }
      return has_started_ ? std::optional(machines_.in_use()) : std::nullopt;
    };
    driver::run_cycle({machines_.survey(globals()), demand, policy_, globals()}, accounts_, engine_,
                      {.detail = negotiation::Detail::kMatches, .sink = start_jobs});
    ++result_.cycles;
  }

  void start_job(const negotiation::Inputs& inputs, const negotiation::Match& match, std::uint32_t request) {
    const std::uint32_t job = queue_.next_job(match.submitter, request);
    std::optional<Claim> claim =
        machines_.claim(inputs, {inputs.ad_of(match.submitter, request), match.candidate}, queue_.account_of(job));
    if (!claim) return;
    queue_.start(job);
    Fate& fate = result_.jobs[fate_of_[job]];
    fate.started = now_ - start_;
    fate.cores = claim->cores;
    fate.partition = machines_.partition_of(*claim);
    running_.emplace(now_ + fate.duration, Running{job, *std::move(claim)});
    has_started_ = true;
    for (auto [entry, end] = followers_.equal_range(job); entry != end; ++entry) {
      const Dependency& next = *entry->second;
      const std::int64_t time = std::max(timing_of(next.job).submitted, now_ + fate.duration + next.think_time);
      result_.jobs[fate_of_[next.job]].submitted = time - start_;
      arrivals_.emplace(time, next.job);
    }
  }

  struct Running {
    std::uint32_t job;
    Claim claim;
  };

  Scenario scenario_;
  const policy::Policy& policy_ = scenario_.policy;
  const plan::Engine& engine_;
  std::int64_t start_ = std::ranges::min(scenario_.trace.timings, {}, &Timing::submitted).submitted;
  std::int64_t now_ = start_;
  std::int64_t last_change_ = start_;
  pool::Snapshot whole_ =
      pool::take_snapshot({scenario_.slots, scenario_.trace.jobs, ads::AdList()}, policy_, globals(), engine_.workers);
  Machines machines_{whole_.pool, policy_, globals()};
  JobQueue queue_{whole_.queue, scenario_.trace.jobs, policy_, globals()};
  using Arrival = std::pair<std::int64_t, std::uint32_t>;  // A time and a job.
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals_;
  std::multimap<std::uint32_t, const Dependency*> followers_;  // By the job that must end first.
  std::size_t arrived_ = 0;
  std::vector<std::size_t> fate_of_ = std::vector<std::size_t>(scenario_.trace.jobs.size());  // By job.
  std::multimap<std::int64_t, Running> running_;                                              // By their ends.
  bool has_started_ = false;  // A job, in the last cycle.
  driver::AccountsInMemory accounts_;
  Replayed result_;
};

}  // namespace

Replayed replay(Scenario scenario, const plan::Engine& engine, const OnProgress& on_progress) {
  return Replay(std::move(scenario), engine).run(on_progress);
}

}  // namespace updraft::simulate
