#pragma once

#include <filesystem>

#include "host/plan/engine/best_matches.hpp"
#include "matchmaker/negotiation/negotiate.hpp"
#include "matchmaker/pool/jobs/queue.hpp"
#include "matchmaker/pool/pool_time.hpp"

namespace updraft::bench {

/// A pool on disk, and after each step of a cycle's way, so that any step can be timed alone.
class PreparedPool {
 public:
  /// The folder has the files that `write_pool` writes.
  PreparedPool(std::filesystem::path folder, kernels::Workers& workers);

  [[nodiscard]] std::shared_ptr<const ads::Table> read(const char* file) const;
  [[nodiscard]] std::size_t bytes() const;
  /// Gathers its columns anew each time.
  [[nodiscard]] pool::Snapshot take_snapshot() const {
    return pool::take_snapshot({ads::AdList(slots_), ads::AdList(jobs_), {}}, policy_, now_, workers_);
  }
  [[nodiscard]] negotiation::Inputs inputs(const pool::Snapshot& taken) const {
    return {taken.pool, taken.queue.demand, policy_, priorities_, now_};
  }
  [[nodiscard]] negotiation::Inputs inputs() const { return inputs(taken_); }
  [[nodiscard]] plan::MatchInputs match_inputs() const { return {taken_.queue.demand.ads, taken_.pool.ads, now_}; }
  [[nodiscard]] std::size_t jobs() const { return jobs_->size(); }
  [[nodiscard]] std::size_t pairs() const {
    return std::size_t{match_inputs().jobs.size()} * match_inputs().slots.size();
  }

 private:
  kernels::Workers& workers_;
  std::filesystem::path folder_;
  policy::Policy policy_;
  accounting::SubmitterPriorities priorities_;
  std::shared_ptr<const ads::Table> slots_ = read("slots.ads");
  std::shared_ptr<const ads::Table> jobs_ = read("jobs.ads");
  base::Diagnostics warnings_;
  classad::Epoch now_ = pool::time_of(ads::AdList(slots_), ads::AdList(jobs_), warnings_).value_or(classad::Epoch{0});
  pool::Snapshot taken_ = take_snapshot();
};

/// A plain match of a pool, loaded for using the kernels alone.
struct LoadedPool {
  LoadedPool(const PreparedPool& pool, const plan::Engine& engine);

  plan::Questions questions = plan::plain_match();
  plan::Binder binder;
  plan::Plan plan;
  std::unique_ptr<kernels::Solver> solver;
  kernels::SlotSet all = kernels::SlotSet::all(plan.problem.slots);
  std::vector<kernels::Query> queries;  ///< For each autocluster.
};

}  // namespace updraft::bench
