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

  Tally finish(std::string_view name) {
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

  Tally tally_;
  std::vector<std::int64_t> waits_;
};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

std::vector<Tally> tallies_by(const Kind& kind, const Replayed& replayed, double core_seconds) {
  std::map<std::string_view, Counter> counters;
  for (const Fate& job : replayed.jobs) counters[kind.of(replayed.accounts[job.account])].add(job);
  std::vector<Tally> tallies;
  for (auto& [name, counter] : counters) {
    Tally& tally = tallies.emplace_back(counter.finish(name));
    tally.share = ratio(tally.core_seconds, core_seconds);
  }
  std::ranges::stable_sort(tallies, std::greater(), &Tally::core_seconds);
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
