#pragma once

#include <deque>
#include <set>

#include "matchmaker/pool/jobs/queue.hpp"

namespace updraft::simulate {

/// Stands in for a schedd: it holds the jobs that have been submitted, and makes each cycle's requests of them.
class JobQueue {
 public:
  /// `whole` has all jobs of the trace as idle ones, and is borrowed.
  JobQueue(const pool::Queue& whole, const ads::AdList& jobs, const policy::Policy& policy,
           classad::EvalGlobals globals);

  /// False for a job of a universe that no negotiator matches.
  [[nodiscard]] bool takes(std::uint32_t job) const { return places_[job].has_value(); }
  [[nodiscard]] const shares::Account& account_of(std::uint32_t job) const { return *accounts_[job]; }
  [[nodiscard]] std::size_t idle_jobs() const { return idle_jobs_; }

  void submit(std::uint32_t job);
  /// Of each autocluster, it leaves out the jobs that are behind more than `most_starts` others.
  [[nodiscard]] pool::Demand make_demand(std::size_t most_starts);
  /// Of a request of the last demand.
  [[nodiscard]] std::uint32_t next_job(std::uint32_t submitter, std::uint32_t request) const {
    return served_[submitter][request]->front();
  }
  /// Of the submitter of `job`, the first idle job whose ad `fits`, which is then the last that it was called for.
  [[nodiscard]] std::optional<std::uint32_t> first_idle_beside(std::uint32_t job,
                                                               const std::function<bool(const classad::Ad&)>& fits);
  /// It must be the next of its request.
  void start(std::uint32_t job);
  void end(std::uint32_t job);

 private:
  /// Among the requests of the whole trace.
  struct Place {
    std::uint32_t submitter;
    std::uint32_t request;
  };

  /// By request. None is empty, but for those that were served since the last demand.
  using Waiting = std::map<std::uint32_t, std::deque<std::uint32_t>>;

  struct Submitter {
    std::map<std::uint32_t, Waiting> idle;  ///< By ad.
    std::size_t jobs = 0;                   ///< Idle and running.
    double weight = 0;
  };

  [[nodiscard]] Place place_of(std::uint32_t job) const { return places_[job].value_or(Place()); }
  [[nodiscard]] std::uint32_t ad_of(Place place) const {
    return whole_.submitters[place.submitter].requests[place.request].ad;
  }
  [[nodiscard]] static std::vector<Waiting::value_type*> front_of(Submitter& submitter, std::size_t most_starts);
  [[nodiscard]] double weight_of(std::uint32_t job) const { return std::max(0.0, weights_[job].number_or(1)); }

  const pool::Demand& whole_;
  std::set<shares::Account> distinct_accounts_;
  std::vector<const shares::Account*> accounts_;  // By job.
  plan::ValueColumn weights_;                     // By job.
  std::vector<std::optional<Place>> places_;      // By job.
  std::map<std::uint32_t, Submitter> active_;
  std::size_t idle_jobs_ = 0;
  std::vector<std::vector<const std::deque<std::uint32_t>*>> served_;
};

}  // namespace updraft::simulate
