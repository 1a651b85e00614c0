#include "matchmaker/snapshot/queue.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/plan/autoclusters.hpp"
#include "matchmaker/snapshot/questions.hpp"
#include "matchmaker/snapshot/total.hpp"

namespace updraft::snapshot {
namespace {

using classad::Expression;
using classad::Value;
using plan::ValueColumn;
using Indices = std::vector<std::uint32_t>;

/// The universes whose jobs a schedd starts by itself, or claims slots for in a way of its own.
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

/// The jobs that give their submitter a demand, the idle ones first.
Indices active_jobs(const ads::AdList& jobs, classad::Epoch now, JobCensus& census) {
  constexpr int kIdle = 1;
  constexpr int kRunning = 2;
  constexpr int kTransferringOutput = 6;
  const ValueColumn universes = plan::evaluate_each(jobs, "JobUniverse", now);
  const ValueColumn statuses = plan::evaluate_each(jobs, "JobStatus", now);
  Indices idle;
  Indices running;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    if (!statuses[job].is(classad::Type::kInteger))
      throw text::InputError({jobs.location(job), "this job has no integer JobStatus"});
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

/// Lists the submitters by name, and returns each job's.
Indices find_submitters(const ads::AdList& jobs, const policy::Policy& policy, classad::Epoch now,
                        std::vector<Submitter>& submitters) {
  const Expression owner(R"(isString(AccountingGroup) && AccountingGroup != "" ? AccountingGroup : Owner)");
  const ValueColumn owners = plan::evaluate_each(jobs, owner.tree(), now);
  const ValueColumn users = plan::evaluate_each(jobs, "User", now);
  plan::Partition distinct(jobs.size());
  distinct.refine(owners.codes, owners.values.size());
  distinct.refine(users.codes, users.values.size());
  std::vector<std::string> names;
  for (const std::uint32_t job : distinct.firsts()) {
    const std::string_view user = users[job].string_or("");
    const std::size_t at = user.rfind('@');
    const std::string_view name = owners[job].string_or(user.substr(0, at));
    const std::string_view domain = at != std::string_view::npos ? user.substr(at + 1) : policy.uid_domain;
    if (name.empty()) throw text::InputError({jobs.location(job), "this job has neither an Owner nor a User"});
    names.push_back(domain.empty() ? std::string(name) : fmt::format("{}@{}", name, domain));
  }
  std::map<std::string, std::uint32_t> numbers;
  for (const std::string& name : names) numbers.emplace(name, 0);
  for (auto& [name, number] : numbers) {
    number = static_cast<std::uint32_t>(submitters.size());
    submitters.push_back({name});
  }
  Indices number_of_class;
  for (const std::string& name : names) number_of_class.push_back(numbers[name]);
  Indices submitter_of = distinct.class_of();
  for (std::uint32_t& number : submitter_of) number = number_of_class[number];
  return submitter_of;
}

/// A job weighs what a slot of just the requested size would.
void weigh_demand(const ads::AdList& jobs, const Indices& submitter_of, const policy::Policy& policy,
                  classad::Epoch now, std::vector<Submitter>& submitters) {
  ads::AdList as_slots = jobs.copy();
  std::vector<Expression> definitions;
  for (const Resource& resource : kResources) {
    as_slots.add(resource.of_slot,
                 definitions.emplace_back(fmt::format("{} ?: {}", resource.of_job, resource.if_unset)).tree());
  }
  const Expression one("1");
  const Expression& weight = policy.uses_weighted_demand ? policy.slot_weight.expression : one;
  const ValueColumn weights = plan::evaluate_each(as_slots, weight.tree(), now);
  std::vector<Total> totals(submitters.size());
  for (std::uint32_t first = 0, end = 0; first < jobs.size(); first = end) {
    while (end < jobs.size() && submitter_of[end] == submitter_of[first] && weights.codes[end] == weights.codes[first])
      ++end;
    totals[submitter_of[first]].add(slot_weight(weights[first], {}), end - first);
  }
  for (std::size_t i = 0; i < submitters.size(); ++i) submitters[i].demand = totals[i].value();
}

plan::Significance significance_for(const Pool& pool, const policy::Policy& policy) {
  plan::Significance significance{policy.added_significant, policy.removed_significant};
  std::vector<std::string>& added = significance.added;
  if (std::ranges::any_of(pool.offers, &Offer::is_partitionable)) {
    for (const Resource& resource : kResources) added.emplace_back(resource.of_job);
  }
  for (const Offer& offer : pool.offers) {
    for (const std::string& resource : offer.carved_resources) {
      significance.keeps_dead_branches = true;
      if (std::ranges::find(added, "Consumption" + resource) != added.end()) continue;
      added.insert(added.end(), {"Consumption" + resource, "Request" + resource});
    }
  }
  return significance;
}

plan::Partition find_autoclusters(ads::AdList& idle, const Pool& pool, const policy::Policy& policy,
                                  classad::Epoch now) {
  // What the cycle will add is not known yet, so no branch that reads it may count as dead.
  const auto declare = [](ads::AdList& list, std::span<const classad::Name> names) {
    for (const classad::Name& name : names) list.add_moving(name, std::vector<ads::Code>(list.size(), 1));
  };
  ads::AdList offers = pool.ads.copy();
  declare(idle, attribute::kOfJobs);
  declare(offers, attribute::kOfSlots);
  return plan::autoclusters({idle, offers, now}, cycle_questions(pool, policy), significance_for(pool, policy));
}

/// For each job, a number that rises as its priority in the queue falls.
Indices places_by_priority(const ads::AdList& jobs, classad::Epoch now) {
  std::vector<ValueColumn> columns;
  plan::Partition distinct(jobs.size());
  for (const char* attribute : {"PreJobPrio1", "PreJobPrio2", "JobPrio", "PostJobPrio1", "PostJobPrio2"}) {
    if (jobs.column(attribute) == nullptr) continue;
    columns.push_back(plan::evaluate_each(jobs, attribute, now));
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
  Indices places = distinct.class_of();
  for (std::uint32_t& place : places) place = place_of_class[place];
  return places;
}

/// Each submitter's idle jobs, in the order in which they are served.
std::vector<Indices> ordered_queues(const ads::AdList& idle, std::span<const JobId> ids, const Indices& submitter_of,
                                    std::size_t submitters, classad::Epoch now) {
  std::vector<Indices> queues(submitters);
  for (std::uint32_t job = 0; job < idle.size(); ++job) queues[submitter_of[job]].push_back(job);
  const Indices places = places_by_priority(idle, now);
  const auto place_of = [&](std::uint32_t job) { return places[job]; };
  for (Indices& queue : queues) {
    sort_by_id(idle, ids, queue);
    if (!std::ranges::is_sorted(queue, {}, place_of)) std::ranges::stable_sort(queue, {}, place_of);
  }
  return queues;
}

/// Turns one queue into requests. The first job of each autocluster in it joins `representatives`.
std::vector<Request> requests_of(const Indices& queue, const plan::Partition& autoclusters, Indices& ad_of_autocluster,
                                 Indices& representatives) {
  const std::size_t first_own = representatives.size();
  std::vector<Request> requests;
  for (const std::uint32_t job : queue) {
    std::uint32_t& ad = ad_of_autocluster[autoclusters.class_of()[job]];
    if (ad < first_own || ad >= representatives.size()) {
      ad = static_cast<std::uint32_t>(representatives.size());
      representatives.push_back(job);
    }
    if (requests.empty() || requests.back().ad != ad) requests.push_back({ad, 0});
    ++requests.back().count;
  }
  return requests;
}

}  // namespace

Queue make_queue(const ads::AdList& jobs, const Pool& pool, const policy::Policy& policy, classad::Epoch now) {
  Queue queue;
  std::vector<Submitter>& submitters = queue.demand.submitters;
  const Indices active_indices = active_jobs(jobs, now, queue.census);
  const ads::AdList active = jobs.select(active_indices);
  const Indices submitter_of = find_submitters(active, policy, now, submitters);
  weigh_demand(active, submitter_of, policy, now, submitters);

  ads::AdList idle = jobs.select(std::span(active_indices).first(queue.census.idle));
  const std::vector<JobId> ids = job_ids(idle);
  const std::vector<Indices> queues = ordered_queues(idle, ids, submitter_of, submitters.size(), now);
  const plan::Partition autoclusters = find_autoclusters(idle, pool, policy, now);
  queue.autoclusters = autoclusters.size();

  Indices ad_of_autocluster(autoclusters.size(), UINT32_MAX);
  Indices representatives;
  for (std::size_t submitter = 0; submitter < submitters.size(); ++submitter) {
    submitters[submitter].requests = requests_of(queues[submitter], autoclusters, ad_of_autocluster, representatives);
    std::vector<JobId>& own = queue.jobs.emplace_back(queues[submitter].size());
    std::ranges::transform(queues[submitter], own.begin(), [&](std::uint32_t job) { return ids[job]; });
  }
  queue.demand.ads = idle.select(representatives);
  return queue;
}

}  // namespace updraft::snapshot
