#include "matchmaker/simulate/figures.hpp"

#include <algorithm>
#include <cmath>

namespace updraft::simulate {
namespace {

class Counter {
 public:
  void add(const Fate& job) {
    ++(job.started ? tally_.completed : tally_.never_fit);
    if (!job.started) return;
    tally_.core_seconds += job.cores * static_cast<double>(job.duration);
    waits_.push_back(*job.started - job.submitted);
  }

  JobTotals finish(std::string_view name) {
    std::ranges::sort(waits_);
    tally_.name = name;
    tally_.median_wait = wait_at(0.5);
    tally_.wait_95 = wait_at(0.95);
    return tally_;
  }

 private:
  /// By the nearest rank.
  [[nodiscard]] std::int64_t wait_at(double fraction) const {
    return waits_.empty()
               ? 0
               : waits_[static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(waits_.size()))) - 1];
  }

  JobTotals tally_;
  std::vector<std::int64_t> waits_;
};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// The time for which jobs of several names were waiting, other than those that never fit.
class Contention {
 public:
  Contention(const Kind& kind, const Replayed& replayed) {
    std::vector<std::tuple<std::int64_t, int, std::string_view>> events;
    for (const Fate& job : replayed.jobs) {
      if (!job.started || job.started == job.submitted) continue;
      events.emplace_back(job.submitted, 1, kind.of(replayed.accounts[job.account]));
      events.emplace_back(*job.started, -1, kind.of(replayed.accounts[job.account]));
    }
    std::ranges::sort(events);
    std::map<std::string_view, int> waiting;
    for (const auto& [time, change, name] : events) {
      const int jobs = waiting[name] += change;
      if (jobs == 0) waiting.erase(name);
      const std::int64_t before = seconds_until(time);
      changes_[time] = {before, waiting.size() > 1};
    }
  }

  [[nodiscard]] std::int64_t seconds_until(std::int64_t time) const {
    const auto& [since, state] = *std::prev(changes_.upper_bound(time));
    return state.first + (state.second ? time - since : 0);
  }

 private:
  std::map<std::int64_t, std::pair<std::int64_t, bool>> changes_{
      {0, {0, false}}};  // The seconds so far, and from then on.
};

std::vector<JobTotals> tallies_by(const Kind& kind, const Replayed& replayed, double core_seconds) {
  std::map<std::string_view, Counter> counters;
  const Contention contention(kind, replayed);
  std::map<std::string_view, double> contended;
  double all_contended = 0;
  for (const Fate& job : replayed.jobs) {
    const std::string_view name = kind.of(replayed.accounts[job.account]);
    counters[name].add(job);
    if (!job.started) continue;
    const double part = job.cores * static_cast<double>(contention.seconds_until(*job.started + job.duration) -
                                                        contention.seconds_until(*job.started));
    contended[name] += part;
    all_contended += part;
  }
  std::vector<JobTotals> tallies;
  for (auto& [name, counter] : counters) {
    JobTotals& tally = tallies.emplace_back(counter.finish(name));
    tally.share = ratio(tally.core_seconds, core_seconds);
    tally.contended_share = ratio(contended[name], all_contended);
  }
  std::ranges::stable_sort(tallies, std::greater(), &JobTotals::core_seconds);
  return tallies;
}

}  // namespace

Figures figures_of(const Replayed& replayed) {
  Figures figures;
  Counter all;
  for (const Fate& job : replayed.jobs) {
    all.add(job);
    if (job.started) figures.seconds = std::max(figures.seconds, *job.started + job.duration);
  }
  figures.all = all.finish("all");
  figures.utilisation = ratio(figures.all.core_seconds, replayed.cores * static_cast<double>(figures.seconds));
  std::ranges::transform(kKinds, figures.by_kind.begin(),
                         [&](const Kind& kind) { return tallies_by(kind, replayed, figures.all.core_seconds); });
  return figures;
}

}  // namespace updraft::simulate
