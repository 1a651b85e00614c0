#pragma once

#include "matchmaker/daemon/collector/resident_pool.hpp"
#include "matchmaker/daemon/schedds/schedds.hpp"
#include "matchmaker/pool/job_attributes.hpp"

namespace updraft::daemon {

/// What a cycle or a quick round has fetched. It is good until the next one fetches.
struct FetchedPool {
  ads::AdList slots;
  const ClaimIds* claim_ids;
  std::unique_ptr<Schedds> schedds;
  std::optional<std::int64_t> collector_started;  ///< Nothing if it is too new to have an ad of its own.
  double seconds_at_collector = 0;
};

/// Fetches ads from the first collector that knows any slot, and from the schedds that it names.
class PoolFetcher {
 public:
  /// The schedds are asked for all requests, which must be waited for. Throws `cedar::WireError` if no collector
  /// answers.
  [[nodiscard]] FetchedPool fetch_for_cycle(const std::shared_ptr<const Site>& site, Log& log);
  /// Nothing if nothing has happened that could lead to a match, or if the collector has no time to spare. It asks only
  /// the collector of the last cycle, and throws `cedar::WireError` if that fails.
  [[nodiscard]] std::optional<FetchedPool> fetch_for_round(const std::shared_ptr<const Site>& site, Log& log);
  /// For a round that has free slots: takes the requests of the submitters that may have new ones.
  void take_new_requests(FetchedPool& fetched, const Site& site);
  /// The same for the chosen ones, as far as their schedds can spare the time. False if nobody was asked.
  bool take_requests(FetchedPool& fetched, const Site& site, const Schedds::Choice& is_chosen);

  /// The next round runs even if no ad has changed.
  void owe_round() { owed_from_ = {}; }
  /// The same once this submitter's schedd can be asked.
  void owe_round_to(const SubmitterAd& submitter) {
    owed_from_ = std::min(owed_from_, known_requests_.next_call(submitter));
  }
  /// The same at the next look at the slots, whenever that is worth its cost.
  void wish_for_round() { is_round_wished_ = true; }
  void note_reschedule();
  void note_free_slots(bool any) { has_free_slots_ = any; }
  /// If so, a wide job that leaves the queue is news.
  void note_machines_left(bool any) { are_machines_left_ = any; }

  [[nodiscard]] bool has_late_answer() { return slow_schedds_.look_at_calls(); }
  [[nodiscard]] bool has_idle_jobs() const;
  /// These two are since their last call.
  [[nodiscard]] bool has_asked_schedds() { return std::exchange(has_asked_, false); }
  [[nodiscard]] SlotNews take_slot_news() { return pool_.take_news(); }

 private:
  FetchedPool fetch_from(const clients::AdSource& collector, const std::shared_ptr<const Site>& site, Log& log,
                         cedar::Clock::time_point deadline);
  void update_submitters(const clients::AdSource& collector, const Site& site, Log& log, Occasion occasion);
  [[nodiscard]] FetchedPool resident_with(std::unique_ptr<Schedds> schedds) const;
  [[nodiscard]] Schedds::Choice is_due() const;
  [[nodiscard]] bool is_round_owed() const { return cedar::Clock::now() >= owed_from_; }
  void owe_nothing();
  /// True if the schedds must tell jobs apart by more attributes than they were last asked for.
  bool widen_job_attributes(const ads::AdList& slots, const policy::Policy& policy);
  bool start_asking(Schedds& schedds, const Site& site, cedar::Clock::time_point deadline,
                    const Schedds::Choice& is_chosen);
  bool start_asking_for_round(Schedds& schedds, const Site& site, const Schedds::Choice& is_chosen);

  ResidentPool pool_;
  KnownRequests known_requests_;
  SlowSchedds slow_schedds_;
  std::size_t last_collector_ = 0;  // That served us, and is tried first.
  /// Those that the schedds were last asked for. They seldom change, so the schedds need not wait for the slots.
  pool::AttributeNames job_attributes_;
  cedar::Clock::time_point rescheduled_until_;
  cedar::Clock::time_point owed_from_ = cedar::Clock::time_point::max();
  bool is_round_wished_ = false;
  bool has_free_slots_ = false;
  bool are_machines_left_ = false;
  bool has_asked_ = false;
};

}  // namespace updraft::daemon
