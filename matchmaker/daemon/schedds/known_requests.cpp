#include "matchmaker/daemon/schedds/known_requests.hpp"

#include <algorithm>
#include <utility>

namespace updraft::daemon {

bool KnownRequests::follow(std::span<const SubmitterAd> submitters, Heed heed) {
  std::map<Key, Entry> entries;
  std::map<std::string, Paces> paces;
  bool is_news = false;
  for (const SubmitterAd& submitter : submitters) {
    paces.insert(paces_.extract(submitter.schedd.text));
    if (!submitter.has_idle_jobs()) continue;
    entries.insert(entries_.extract(key_of(submitter)));
    Entry& entry = entries[key_of(submitter)];
    // If all jobs of the last ad have started, as many new ones may have come.
    const bool is_any_update_news = heed.any_update || entry.list.requests.empty();
    if (submitter.idle_jobs > entry.idle_jobs || (heed.fewer_jobs && submitter.idle_jobs < entry.idle_jobs) ||
        (is_any_update_news && submitter.sequence != entry.sequence))
      is_news = !std::exchange(entry.is_stale, true) || is_news;
    entry.idle_jobs = submitter.idle_jobs;
  }
  is_news = is_news || (heed.fewer_jobs && !entries_.empty());
  entries_ = std::move(entries);
  paces_ = std::move(paces);
  return is_news;
}

bool KnownRequests::put(const SubmitterAd& submitter, RequestList list, Time now) {
  const auto jobs = [](const WireRequest& one) { return std::tie(one.first_job, one.autocluster, one.count); };
  Entry& entry = entries_[key_of(submitter)];
  const bool is_same = std::ranges::equal(list.requests, entry.list.requests, {}, jobs, jobs);
  entry = {std::move(list), now, submitter.sequence, submitter.idle_jobs};
  return !is_same;
}

void KnownRequests::note_cost(const std::string& schedd, Duration cost, Time now) {
  Paces& paces = paces_[schedd];
  paces.for_rounds.spend(cost, now);
  paces.for_hidden_jobs.spend(cost, now);
}

const RequestList& KnownRequests::of(const SubmitterAd& submitter) const {
  static const RequestList kNone;
  const auto found = entries_.find(key_of(submitter));
  return found != entries_.end() ? found->second.list : kNone;
}

bool KnownRequests::is_due(const SubmitterAd& submitter, Time now) const {
  constexpr std::chrono::seconds kLeastPause{5};  // A schedd's own `SCHEDD_MIN_INTERVAL`.
  if (!submitter.has_idle_jobs()) return false;
  const auto found = entries_.find(key_of(submitter));
  if (found == entries_.end() || found->second.is_stale) return true;
  const auto paces = paces_.find(submitter.schedd.text);
  return submitter.hides_new_jobs && !found->second.list.has_failed && now >= found->second.taken + kLeastPause &&
         (paces == paces_.end() || paces->second.for_hidden_jobs.allows(now));
}

KnownRequests::Time KnownRequests::next_call(const SubmitterAd& submitter) const {
  const auto paces = paces_.find(submitter.schedd.text);
  return paces != paces_.end() ? paces->second.for_rounds.next() : Time();
}

}  // namespace updraft::daemon
