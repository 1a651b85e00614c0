#include "matchmaker/pool/jobs/queue.hpp"

#include <algorithm>
#include <set>

#include "matchmaker/pool/faults.hpp"
#include "matchmaker/pool/jobs/autoclustering.hpp"
#include "matchmaker/pool/jobs/runaways.hpp"
#include "matchmaker/pool/jobs/submitters.hpp"
#include "matchmaker/pool/owners.hpp"

namespace updraft::pool {
namespace {

using classad::Value;
using plan::ValueColumn;
using Indices = std::vector<std::uint32_t>;

/// The jobs that give their submitter a demand, the idle ones first.
Indices active_jobs(const ads::AdList& jobs, classad::EvalGlobals globals, JobCensus& census) {
  constexpr int kIdle = 1;
  constexpr int kRunning = 2;
  constexpr int kTransferringOutput = 6;
  const ValueColumn universes = plan::evaluate_each(jobs, "JobUniverse", globals);
  const ValueColumn statuses = plan::evaluate_each(jobs, "JobStatus", globals);
  Indices idle;
  Indices running;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    if (!statuses[job].is(classad::Type::kInteger))
      throw base::InputError({jobs.location(job), "this job has no integer JobStatus"});
    const std::int64_t status = statuses[job].as_integer();
    if (const char* universe = unmatched_universe(universes[job])) {
      ++census.by_unmatched_universe[universe];
    } else if (status == kIdle) {
      idle.push_back(job);
    } else if (status == kRunning || status == kTransferringOutput) {
      running.push_back(job);
    } else {
      ++census.in_other_states;
    }
  }
  census.idle = idle.size();
  census.running = running.size();
  idle.insert(idle.end(), running.begin(), running.end());
  return idle;
}

/// For each job, a number that rises as its priority in the queue falls.
Indices places_by_priority(const ads::AdList& jobs, classad::EvalGlobals globals) {
  std::vector<ValueColumn> columns;
  plan::EquivalenceClasses distinct(jobs.size());
  for (const char* attribute : {"PreJobPrio1", "PreJobPrio2", "JobPrio", "PostJobPrio1", "PostJobPrio2"}) {
    if (jobs.column(attribute) == nullptr) continue;
    columns.push_back(plan::evaluate_each(jobs, attribute, globals));
    distinct.refine(columns.back().codes, columns.back().values.size());
  }
  std::map<std::vector<std::int64_t>, Indices, std::greater<>> classes_by_priority;
  for (std::uint32_t index = 0; index < distinct.size(); ++index) {
    std::vector<std::int64_t> priority;
    for (const ValueColumn& column : columns)
      priority.push_back(classad::truncate(column[distinct.firsts()[index]].number_or(0)));
    classes_by_priority[priority].push_back(index);
  }
  Indices place_of_class(distinct.size());
  for (std::uint32_t place = 0; const auto& [priority, classes] : classes_by_priority) {
    for (const std::uint32_t index : classes) place_of_class[index] = place;
    ++place;
  }
  return base::mapped(distinct.class_of(), [&](std::uint32_t index) { return place_of_class[index]; });
}

/// So that a job with a fault speaks for none without, and the other way round.
void set_apart(std::span<const ads::AdFault> faults, plan::EquivalenceClasses& autoclusters) {
  if (faults.empty()) return;
  Indices has_fault(autoclusters.class_of().size());
  for (const ads::AdFault& fault : faults) has_fault[fault.index] = 1;
  autoclusters.refine(has_fault, 2);
}

/// Turns the idle jobs into requests, one holding after another.
class RequestMaker {
 public:
  RequestMaker(const ads::AdList& idle, const plan::EquivalenceClasses& autoclusters, Indices places,
               const policy::Policy& policy, classad::EvalGlobals globals)
      : idle_(idle),
        autoclusters_(autoclusters),
        policy_(policy),
        ad_of_autocluster_(autoclusters.size(), UINT32_MAX),
        places_(std::move(places)) {
    if (policy.job_constraint) admitted_ = plan::evaluate_each(idle, policy.job_constraint->expression.tree(), globals);
    if (policy.uses_global_job_priorities) priorities_ = plan::evaluate_each(idle, "JobPrio", globals);
  }

  /// `holding` has its jobs in the order of their ids, and gets them in the order in which they are served.
  void add(SubmitterJobs& holding, Submitter& submitter) {
    const auto place_of = [&](std::uint32_t job) { return places_[job]; };
    if (!std::ranges::is_sorted(holding.idle_jobs, {}, place_of))
      std::ranges::stable_sort(holding.idle_jobs, {}, place_of);
    const std::size_t first_ad = representatives_.size();
    std::set<std::int64_t, std::greater<>> priorities;
    std::vector<Request>& requests = submitter.requests;
    const auto kind = [](const Request& request) {
      return std::tie(request.ad, request.job_priority, request.exclusion);
    };
    for (const std::uint32_t job : holding.idle_jobs) {
      const Request request{AutoclusterId(ad_for(job, first_ad)), 0, holding.schedd, priority_of(job),
                            exclusion_of(job, holding)};
      if (requests.empty() || kind(requests.back()) != kind(request)) {
        requests.push_back(request);
        priorities.insert(request.job_priority);
      }
      ++requests.back().count;
    }
    if (holding.exclusion != Exclusion::kNone) return;
    if (priorities.empty()) priorities.insert(policy_.uses_global_job_priorities ? INT32_MIN : 0);
    for (double at_schedds = 0; const std::int64_t priority : priorities) {
      if (++at_schedds > policy_.most_job_priorities) break;
      submitter.at_schedds.push_back(
          {holding.schedd, holding.idle_weight + holding.running_weight, !holding.idle_jobs.empty(), priority});
    }
  }

  [[nodiscard]] ads::AdList ads() const { return idle_.select(representatives_); }

 private:
  /// The first job of each autocluster in a holding speaks for the rest.
  std::uint32_t ad_for(std::uint32_t job, std::size_t first_ad) {
    std::uint32_t& ad = ad_of_autocluster_[autoclusters_.class_of()[job]];
    if (ad < first_ad || ad >= representatives_.size()) {
      ad = static_cast<std::uint32_t>(representatives_.size());
      representatives_.push_back(job);
    }
    return ad;
  }

  [[nodiscard]] std::int64_t priority_of(std::uint32_t job) const {
    return priorities_ ? classad::truncate((*priorities_)[job].number_or(0)) : 0;
  }

  [[nodiscard]] Exclusion exclusion_of(std::uint32_t job, const SubmitterJobs& holding) const {
    if (holding.exclusion != Exclusion::kNone) return holding.exclusion;
    return admitted_ && !(*admitted_)[job].is_true() ? Exclusion::kJobConstraint : Exclusion::kNone;
  }

  const ads::AdList& idle_;
  const plan::EquivalenceClasses& autoclusters_;
  const policy::Policy& policy_;
  Indices ad_of_autocluster_;
  Indices places_;
  Indices representatives_;
  std::optional<ValueColumn> admitted_;
  std::optional<ValueColumn> priorities_;
};

}  // namespace

const char* unmatched_universe(const Value& universe) {
  switch (classad::truncate(universe.number_or(0))) {
    case 7: return "scheduler";
    case 9: return "grid";
    case 8:
    case 11: return "parallel";
    case 12: return "local";
    default: return nullptr;
  }
}

void finish_demand(Demand& demand, std::span<const classad::Name> attributes, const Pool& pool,
                   const policy::Policy& policy, classad::EvalGlobals globals) {
  exclude_runaways(demand, attributes, pool.ads, globals);
  if (!policy.partitions.empty()) demand.accounts = accounts_of(demand, globals);
}

base::Diagnostics warnings_of(const Pool& pool, const Demand& demand, const policy::Policy& policy) {
  base::Diagnostics all = warnings_of(demand.runaways, demand.ads);
  for (const base::Diagnostics& more : {warnings_of(demand.faults, demand.ads), warnings_of(pool.faults, pool.all_ads),
                                        doubts_about_partitions(pool, demand, policy)})
    all.insert(all.end(), more.begin(), more.end());
  if (pool.offline_slots > 0)
    all.push_back({{"updraft"},
                   "offline ads are not supported: their slots are not matched, so condor_rooster wakes no machine"});
  return all;
}

Snapshot take_snapshot(const SavedAds& ads, const policy::Policy& policy, classad::EvalGlobals globals,
                       kernels::Workers& workers) {
  Snapshot snapshot;
  Queue& queue = snapshot.queue;
  Indices active_indices;
  ads::AdList active;
  ads::AdList idle;
  std::vector<JobId> ids;
  workers.run({[&] { snapshot.pool = survey_pool(ads.slots, policy, globals); },
               [&] {
                 active_indices = active_jobs(ads.jobs, globals, queue.census);
                 active = ads.jobs.select(active_indices);
                 idle = ads.jobs.select(std::span(active_indices).first(queue.census.idle));
                 ids = job_ids(active);
               }});

  plan::Autoclusters autoclusters{plan::EquivalenceClasses(0), {}};
  std::vector<SubmitterJobs> holdings;
  Indices places;
  workers.run({[&] { autoclusters = Autoclustering(idle.copy(), snapshot.pool, policy, globals).fold(workers); },
               [&] { holdings = sort_out(active, queue.census.idle, policy, globals, queue.demand); },
               [&] { places = places_by_priority(idle, globals); }});
  // Folding has parsed all that the cycle will read.
  if (!ads.slots.table().faults().empty()) snapshot.pool = survey_pool(ads.slots, policy, globals);
  set_apart(idle.faults(), autoclusters.classes);
  exclude_submitters(holdings, queue.demand, ads.submitters, policy, globals);
  queue.autoclusters = autoclusters.classes.size();

  RequestMaker maker(idle, autoclusters.classes, std::move(places), policy, globals);
  queue.jobs.resize(queue.demand.submitters.size());
  for (SubmitterJobs& holding : holdings) {
    sort_by_id(active, ids, holding.running_jobs);  // Only to find a job that is given twice.
    sort_by_id(active, ids, holding.idle_jobs);
    maker.add(holding, queue.demand.submitters[holding.submitter]);
    std::vector<QueuedJob>& jobs = queue.jobs[holding.submitter];
    jobs.reserve(jobs.size() + holding.idle_jobs.size());
    for (const std::uint32_t job : holding.idle_jobs) jobs.push_back({ids[job], active_indices[job]});
  }
  queue.demand.ads = maker.ads();
  workers.for_each(autoclusters.significant.size(), [&](std::size_t index) {  // All that follows needs these columns.
    static_cast<void>(queue.demand.ads.column(autoclusters.significant[index]));
  });
  finish_demand(queue.demand, autoclusters.significant, snapshot.pool, policy, globals);
  return snapshot;
}

}  // namespace updraft::pool
