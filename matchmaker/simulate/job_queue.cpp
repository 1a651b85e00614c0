#include "matchmaker/simulate/job_queue.hpp"

#include <algorithm>

#include "matchmaker/pool/jobs/submitters.hpp"
#include "matchmaker/pool/owners.hpp"

namespace updraft::simulate {

JobQueue::JobQueue(const pool::Queue& whole, const ads::AdList& jobs, const policy::Policy& policy,
                   classad::EvalGlobals globals)
    : whole_(whole.demand),
      accounts_(jobs.size()),
      weights_(pool::job_weights(jobs, policy, globals)),
      places_(jobs.size()) {
  const pool::Owners owners(jobs, pool::kOwnerAttributesOfJobs, globals);
  for (std::uint32_t submitter = 0; submitter < whole.jobs.size(); ++submitter) {
    auto job = whole.jobs[submitter].begin();
    for (std::uint32_t index = 0; const pool::Request& request : whole_.submitters[submitter].requests) {
      for (const auto end = job + request.count; job != end; ++job) {
        places_[job->ad] = {submitter, index};
        accounts_[job->ad] =
            &*distinct_accounts_.insert(owners.account_of(job->ad, whole_.submitters[submitter].name)).first;
      }
      ++index;
    }
  }
}

void JobQueue::submit(std::uint32_t job) {
  Submitter& submitter = active_[place_of(job).submitter];
  submitter.idle[ad_of(place_of(job))][place_of(job).request].push_back(job);
  submitter.weight += weight_of(job);
  ++submitter.jobs;
  ++idle_jobs_;
}

/// In the order of the queue. It drops the empty requests that it comes across.
std::vector<JobQueue::Waiting::value_type*> JobQueue::front_of(Submitter& submitter, std::size_t most_starts) {
  std::vector<Waiting::value_type*> front;
  for (auto& [ad, waiting] : submitter.idle) {
    std::size_t jobs = 0;
    for (auto request = waiting.begin(); request != waiting.end() && jobs <= most_starts;) {
      jobs += request->second.size();
      if (!request->second.empty()) front.push_back(&*request);
      request = request->second.empty() ? waiting.erase(request) : std::next(request);
    }
  }
  std::erase_if(submitter.idle, [](const auto& entry) { return entry.second.empty(); });
  std::ranges::sort(front, {}, &Waiting::value_type::first);
  return front;
}

pool::Demand JobQueue::make_demand(std::size_t most_starts) {
  pool::Demand demand{.ads = {}, .submitters = {}, .schedds = {""}};
  std::vector<std::uint32_t> rows;
  served_.clear();
  for (auto& [id, active] : active_) {
    const std::vector<Waiting::value_type*> front = front_of(active, most_starts);
    pool::Submitter& submitter = demand.submitters.emplace_back(pool::Submitter{whole_.submitters[id].name});
    if (!whole_.submitters[id].at_schedds.empty()) submitter.at_schedds.push_back({0, active.weight, !front.empty()});
    served_.emplace_back();
    std::map<std::uint32_t, std::uint32_t> ads;
    for (const Waiting::value_type* waiting : front) {
      const auto& [index, jobs] = *waiting;
      const pool::Request& request = whole_.submitters[id].requests[index];
      const auto [ad, added] = ads.try_emplace(request.ad, rows.size());
      if (added) rows.push_back(request.ad);
      if (added && !whole_.accounts.empty()) demand.accounts.push_back(whole_.accounts[request.ad]);
      submitter.requests.push_back({.ad = AutoclusterId(ad->second),
                                    .count = static_cast<std::uint32_t>(jobs.size()),
                                    .exclusion = request.exclusion});
      served_.back().push_back(&jobs);
    }
  }
  demand.ads = whole_.ads.select(rows);
  return demand;
}

std::optional<std::uint32_t> JobQueue::first_idle_beside(std::uint32_t job,
                                                         const std::function<bool(const classad::Ad&)>& fits) {
  const std::uint32_t submitter = place_of(job).submitter;
  for (const Waiting::value_type* waiting : front_of(active_.at(submitter), 0)) {
    const pool::Request& request = whole_.submitters[submitter].requests[waiting->first];
    if (!request.is_unknown() && fits(whole_.ads.ad(request.ad))) return waiting->second.front();
  }
  return std::nullopt;
}

void JobQueue::start(std::uint32_t job) {
  active_.at(place_of(job).submitter).idle.at(ad_of(place_of(job))).at(place_of(job).request).pop_front();
  --idle_jobs_;
}

void JobQueue::end(std::uint32_t job) {
  const auto found = active_.find(place_of(job).submitter);
  found->second.weight -= weight_of(job);
  if (--found->second.jobs == 0) active_.erase(found);
}

}  // namespace updraft::simulate
