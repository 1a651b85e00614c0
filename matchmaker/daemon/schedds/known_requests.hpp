#pragma once

#include <map>

#include "matchmaker/daemon/process/query_pace.hpp"
#include "matchmaker/daemon/schedds/schedd_link.hpp"

namespace updraft::daemon {

/// The requests that each schedd last gave for each of its submitters. They tell a quick round whose turn it may be, so
/// that it need not ask the others. No match is made from them before the schedd has been asked again.
class KnownRequests {
 public:
  using Time = cedar::Clock::time_point;

  /// Which changes of an ad count as news, besides more idle jobs.
  struct Heed {
    bool any_update = false;
    bool fewer_jobs = false;
  };

  /// Forgets those that have no idle jobs, and notes whose ads have news. True if one of them had none before.
  bool follow(std::span<const SubmitterAd> submitters, Heed heed);
  /// True if it is another list than before.
  bool put(const SubmitterAd& submitter, RequestList list, Time now);
  void note_match(const SubmitterAd& submitter) { entries_.at(key_of(submitter)).is_stale = true; }
  void note_cost(const std::string& schedd, Duration cost, Time now);

  /// Empty if nothing is known.
  [[nodiscard]] const RequestList& of(const SubmitterAd& submitter) const;
  /// Whether its schedd may have jobs for it that are not known.
  [[nodiscard]] bool is_due(const SubmitterAd& submitter, Time now) const;
  /// From when its schedd can spare the time for a quick round.
  [[nodiscard]] Time next_call(const SubmitterAd& submitter) const;

 private:
  using Key = std::pair<std::string, std::string>;

  struct Entry {
    RequestList list{};
    Time taken{};
    double sequence = 0;
    double idle_jobs = 0;  ///< In its latest ad.
    bool is_stale = false;
  };

  struct Paces {
    QueryPace for_rounds;
    QueryPace for_hidden_jobs{200, {}};
  };

  static Key key_of(const SubmitterAd& submitter) {
    return {submitter.schedd_name + submitter.schedd.text, submitter.name};
  }

  std::map<Key, Entry> entries_;
  std::map<std::string, Paces> paces_;  // By address.
};

}  // namespace updraft::daemon
