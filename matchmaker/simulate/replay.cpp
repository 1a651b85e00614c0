#include "matchmaker/simulate/replay.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "matchmaker/simulate/job_queue.hpp"
#include "matchmaker/simulate/machines.hpp"

namespace updraft::simulate {
namespace {

constexpr std::int64_t kNever = INT64_MAX;
/// While no job comes or goes, only the clock and the priorities could change a cycle's mind. So it runs this seldom.
constexpr std::int64_t kQuietInterval = 3600;
/// For so long, jobs that are left in an empty pool get their chance.
constexpr std::int64_t kLastChance = std::int64_t{7} * 24 * 3600;
/// From a job's end or submission to the start of a job by a quick round, as measured in a running pool.
constexpr std::int64_t kRoundLag = 2;

struct Running {
  std::uint32_t job;
  Claim claim;
  std::int64_t claimed;  ///< When, perhaps for an earlier job.
};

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
    for (std::int64_t next = start_; next != kNever; next = std::min(next_cycle(), next_round())) {
      now_ = next;
      end_jobs();
      submit_until(now_);
      has_started_ = false;
      if (now_ != cycle_from(now_)) {
        run_quick_round();
      } else if (std::exchange(is_cycle_owed_, false) || is_worth_a_cycle()) {
        run_cycle();
      }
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

  [[nodiscard]] std::int64_t next_arrival() const { return arrivals_.empty() ? kNever : arrivals_.top().first; }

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

  [[nodiscard]] std::int64_t next_change() const {
    return std::min(next_arrival(), running_.empty() ? kNever : running_.begin()->first);
  }

  /// The first time for a cycle that is not before `time`.
  [[nodiscard]] std::int64_t cycle_from(std::int64_t time) const {
    return start_ + (time - start_ + policy_.interval - 1) / policy_.interval * policy_.interval;
  }

  [[nodiscard]] std::int64_t next_cycle() const {
    std::int64_t due = is_cycle_owed_ ? now_ : next_change();
    if (is_worth_a_cycle() && now_ - last_change_ < kLastChance)
      due = std::min(due, now_ + (has_started_ ? 0 : kQuietInterval));
    return due == kNever ? kNever : cycle_from(std::max(due, now_ + 1));
  }

  /// It keeps the site's pace after the last round or cycle, and before the next cycle.
  [[nodiscard]] std::int64_t next_round() const {
    const std::int64_t change = has_started_ && is_worth_a_cycle() ? now_ : std::max(now_, next_change());
    if (!scenario_.quick_rounds || change == kNever) return kNever;
    const std::int64_t pause = std::max(scenario_.quick_rounds->delay, scenario_.quick_rounds->least_interval).count();
    const std::int64_t cycle = cycle_from(change + 1);
    const std::int64_t time = std::max(change + kRoundLag, std::max(last_round_, cycle - policy_.interval) + pause);
    return time + pause < cycle ? time : kNever;
  }

  void submit_until(std::int64_t time) {
    for (; next_arrival() <= time; arrivals_.pop(), ++arrived_) {
      queue_.submit(arrivals_.top().second);
      last_change_ = now_;
    }
  }

  void end_jobs() {
    while (!running_.empty() && running_.begin()->first <= now_) {
      auto ended = running_.extract(running_.begin());
      const std::uint32_t job = ended.mapped().job;
      submit_until(ended.key());
      if (!reuse(ended.mapped(), ended.key())) machines_.release(ended.mapped().claim);
      queue_.end(job);
      is_cycle_owed_ = true;
      last_change_ = now_;
    }
  }

  /// A schedd gives a claim that is still young to the first job of the same submitter that fits.
  bool reuse(const Running& ended, std::int64_t time) {
    const std::int64_t worklife = scenario_.claim_worklife;
    if (worklife == 0 || (worklife > 0 && time - ended.claimed > worklife)) return false;
    std::optional<double> cores;
    const std::optional<std::uint32_t> job = queue_.first_idle_beside(ended.job, [&](const classad::Ad& ad) {
      cores = machines_.cores_if_reused(ended.claim, ad, {classad::Epoch{time}, &policy_.user_maps});
      return cores.has_value();
    });
    if (job) start_job({*job, ended.claim, ended.claimed}, cores.value_or(0), time);
    return job.has_value();
  }

  void run_cycle() {
    const pool::Demand demand = is_worth_a_cycle() ? queue_.make_demand(machines_.most_starts()) : pool::Demand();
    if (demand.ads.empty()) {
      charge(accounts_, machines_.in_use(), demand, policy_, globals().now, engine_.backend);
      return;
    }
    const auto sink = [&](const negotiation::Inputs& inputs, const negotiation::Decisions& decisions) {
      start_jobs(inputs, decisions);
      return has_started_ ? std::optional(machines_.in_use()) : std::nullopt;
    };
    driver::run_cycle({machines_.survey(globals()), demand, policy_, globals()}, accounts_, engine_,
                      {.detail = negotiation::Detail::kMatches, .sink = sink});
    ++result_.cycles;
  }

  void run_quick_round() {
    is_cycle_owed_ = true;
    if (!is_worth_a_cycle()) return;
    const pool::Demand demand = queue_.make_demand(machines_.most_starts());
    const pool::Pool pool = machines_.survey(globals());
    const driver::Outcome outcome = plan_quick_round({pool, demand, policy_, globals()}, accounts_, engine_);
    start_jobs(outcome.inputs, outcome.decisions);
    ++result_.quick_rounds;
    if (!has_started_) return;
    charge(accounts_, machines_.in_use(), demand, policy_, globals().now, engine_.backend);
    last_round_ = now_;
  }

  void start_jobs(const negotiation::Inputs& inputs, const negotiation::Decisions& decisions) {
    for (const negotiation::Match& match : decisions.matches) {
      claim_for(inputs, match, match.request);
      for (const std::uint32_t request : match.also_starts) claim_for(inputs, match, request);
    }
  }

  void claim_for(const negotiation::Inputs& inputs, const negotiation::Match& match, std::uint32_t request) {
    const std::uint32_t job = queue_.next_job(match.submitter, request);
    std::optional<Claim> claim =
        machines_.claim(inputs, {inputs.ad_of(match.submitter, request), match.candidate}, queue_.account_of(job));
    if (!claim) return;
    const double cores = claim->cores;
    start_job({job, *std::move(claim), now_}, cores, now_);
    has_started_ = true;
  }

  void start_job(Running running, double cores, std::int64_t time) {
    queue_.start(running.job);
    Fate& fate = result_.jobs[fate_of_[running.job]];
    fate.started = time - start_;
    fate.cores = cores;
    fate.partition = machines_.partition_of(running.claim);
    for (auto [entry, end] = followers_.equal_range(running.job); entry != end; ++entry) {
      const Dependency& next = *entry->second;
      const std::int64_t arrival = std::max(timing_of(next.job).submitted, time + fate.duration + next.think_time);
      result_.jobs[fate_of_[next.job]].submitted = arrival - start_;
      arrivals_.emplace(arrival, next.job);
    }
    running_.emplace(time + fate.duration, std::move(running));
  }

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
  std::int64_t last_round_ = start_;                                                          // That started a job.
  bool has_started_ = false;  // A job, in the last cycle or round.
  bool is_cycle_owed_ = false;
  driver::AccountsInMemory accounts_;
  Replayed result_;
};

}  // namespace

Replayed replay(Scenario scenario, const plan::Engine& engine, const OnProgress& on_progress) {
  return Replay(std::move(scenario), engine).run(on_progress);
}

}  // namespace updraft::simulate
