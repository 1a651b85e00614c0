#pragma once

#include "bench/pool_generator.hpp"
#include "matchmaker/cycle/cycle.hpp"
#include "matchmaker/snapshot/queue.hpp"

namespace updraft::bench {

/// A generated pool on disk, and after each step of a cycle's way, so that any step can be timed alone.
class PreparedPool {
 public:
  PreparedPool(Shape shape, std::size_t slot_count, kernels::Workers& workers);

  [[nodiscard]] ads::AdList read(const char* file) const;
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] snapshot::Pool survey() const { return snapshot::survey_pool(slots_, policy_, now_); }
  [[nodiscard]] snapshot::Queue make_queue(const snapshot::Pool& pool) const {
    return snapshot::make_queue(jobs_, {}, pool, policy_, now_);
  }
  [[nodiscard]] cycle::Inputs inputs(const snapshot::Pool& pool, const snapshot::Queue& queue) const {
    return {pool, queue.demand, policy_, ledger_, now_};
  }
  [[nodiscard]] cycle::Inputs inputs() const { return inputs(pool_, queue_); }
  [[nodiscard]] plan::Market market() const { return {queue_.demand.ads, pool_.ads, now_}; }
  [[nodiscard]] std::size_t jobs() const { return jobs_.size(); }
  [[nodiscard]] std::size_t pairs() const { return std::size_t{queue_.demand.ads.size()} * pool_.ads.size(); }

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
  ads::AdList slots_ = read("slots.ads");
  ads::AdList jobs_ = read("jobs.ads");
  classad::Epoch now_ = snapshot::time_of(slots_, jobs_).value_or(classad::Epoch{0});
  snapshot::Pool pool_ = survey();
  snapshot::Queue queue_ = make_queue(pool_);
};

}  // namespace updraft::bench
