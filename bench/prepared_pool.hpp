#pragma once

#include "bench/pool_generator.hpp"
#include "matchmaker/cycle/cycle.hpp"
#include "matchmaker/snapshot/queue.hpp"

namespace updraft::bench {

/// A generated pool on disk, and after each step of a cycle's way, so that any step can be timed alone.
class PreparedPool {
 public:
  PreparedPool(Shape shape, std::size_t slot_count, kernels::Workers& workers);

  [[nodiscard]] std::shared_ptr<const ads::Table> read(const char* file) const;
  [[nodiscard]] std::size_t bytes() const;
  /// Gathers its columns anew each time.
  [[nodiscard]] snapshot::Snapshot take_snapshot() const {
    return snapshot::take_snapshot({ads::AdList(slots_), ads::AdList(jobs_), {}}, policy_, now_, workers_);
  }
  [[nodiscard]] cycle::Inputs inputs(const snapshot::Snapshot& taken) const {
    return {taken.pool, taken.queue.demand, policy_, ledger_, now_};
  }
  [[nodiscard]] cycle::Inputs inputs() const { return inputs(taken_); }
  [[nodiscard]] plan::Market market() const { return {taken_.queue.demand.ads, taken_.pool.ads, now_}; }
  [[nodiscard]] std::size_t jobs() const { return jobs_->size(); }
  [[nodiscard]] std::size_t pairs() const { return std::size_t{market().jobs.size()} * market().slots.size(); }

 private:
  /// Holds a generated pool, and is removed again.
  struct Folder {
    Folder(Shape shape, std::size_t slot_count);
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
  };

  kernels::Workers& workers_;
  Folder folder_;
  policy::Policy policy_;
  accounting::Ledger ledger_;
  std::shared_ptr<const ads::Table> slots_ = read("slots.ads");
  std::shared_ptr<const ads::Table> jobs_ = read("jobs.ads");
  classad::Epoch now_ = snapshot::time_of(ads::AdList(slots_), ads::AdList(jobs_)).value_or(classad::Epoch{0});
  snapshot::Snapshot taken_ = take_snapshot();
};

}  // namespace updraft::bench
