#include "matchmaker/pool/jobs/submitters.hpp"

#include <cmath>

#include <fmt/core.h>

#include "matchmaker/pool/total.hpp"

namespace updraft::pool {
namespace {

using classad::Expression;
using classad::Value;
using plan::ValueColumn;

Names find_submitters(const ads::AdList& jobs, const policy::Policy& policy, classad::EvalGlobals globals) {
  const Expression owner(R"(isString(AccountingGroup) && AccountingGroup != "" ? AccountingGroup : Owner)");
  const ValueColumn owners = plan::evaluate_each(jobs, owner.tree(), globals);
  const ValueColumn users = plan::evaluate_each(jobs, "User", globals);
  plan::EquivalenceClasses distinct(jobs.size());
  distinct.refine(owners.codes, owners.values.size());
  distinct.refine(users.codes, users.values.size());
  std::vector<std::string> names;
  for (const std::uint32_t job : distinct.firsts()) {
    const std::string_view user = users[job].string_or("");
    const std::size_t at = user.rfind('@');
    const std::string_view name = owners[job].string_or(user.substr(0, at));
    const std::string_view domain = at != std::string_view::npos ? user.substr(at + 1) : policy.uid_domain;
    if (name.empty()) throw base::InputError({jobs.location(job), "this job has neither an Owner nor a User"});
    if (domain.empty() && users.values.size() > 1) {
      throw base::InputError({jobs.location(job), "this job has no User, as others do, so its domain is not known",
                              "if the file is not cut off, set UID_DOMAIN in the configuration"});
    }
    names.push_back(domain.empty() ? std::string(name) : policy.submitter_name(fmt::format("{}@{}", name, domain)));
  }
  return {names, distinct.class_of()};
}

double total_weight(const ValueColumn& weights, std::span<const std::uint32_t> jobs) {
  Total total;
  for (std::size_t first = 0, end = 0; first < jobs.size(); first = end) {
    while (end < jobs.size() && weights.codes[jobs[end]] == weights.codes[jobs[first]]) ++end;
    total.add(std::max(0.0, weights[jobs[first]].number_or(1)), end - first);
  }
  return total.value();
}

classad::AmendedAd ad_from_jobs(const SubmitterJobs& holding, const Demand& demand) {
  classad::AmendedAd ad;
  ad.set("MyType", Value::string("Submitter"));
  ad.set("Name", Value::string(demand.submitters[holding.submitter].name));
  ad.set("ScheddName", Value::string(demand.schedds[holding.schedd]));
  ad.set("IdleJobs", Value::integer(std::ssize(holding.idle_jobs)));
  ad.set("RunningJobs", Value::integer(std::ssize(holding.running_jobs)));
  ad.set("WeightedIdleJobs", Value::real(holding.idle_weight));
  ad.set("WeightedRunningJobs", Value::real(holding.running_weight));
  return ad;
}

/// For each holding, whether its submitter ad meets the condition.
std::vector<bool> submitters_passing(const classad::Expr& condition, std::span<const SubmitterJobs> holdings,
                                     const Demand& demand, const ads::AdList& submitter_ads,
                                     const policy::Policy& policy, classad::EvalGlobals globals) {
  const ValueColumn passes = plan::evaluate_each(submitter_ads, condition, globals);
  const ValueColumn names = plan::evaluate_each(submitter_ads, "Name", globals);
  const ValueColumn schedds = plan::evaluate_each(submitter_ads, "ScheddName", globals);
  // Where the jobs or the ads name no schedd, any of the submitter's ads will do.
  std::map<std::pair<std::string, std::string_view>, bool> verdicts;
  std::map<std::string, bool> any_passes;
  for (std::uint32_t ad = 0; ad < submitter_ads.size(); ++ad) {
    const std::string name = policy.submitter_name(names[ad].string_or(""));
    verdicts[{name, schedds[ad].string_or("")}] |= passes[ad].is_true();
    any_passes[name] |= passes[ad].is_true();
  }
  classad::Evaluator evaluator(globals);
  std::vector<bool> passing;
  for (const SubmitterJobs& holding : holdings) {
    const std::string& name = demand.submitters[holding.submitter].name;
    if (const auto exact = verdicts.find({name, demand.schedds[holding.schedd]}); exact != verdicts.end()) {
      passing.push_back(exact->second);
    } else if (any_passes.contains(name) && (demand.schedds[holding.schedd].empty() || verdicts.contains({name, ""}))) {
      passing.push_back(any_passes[name]);
    } else {
      passing.push_back(evaluator.evaluate(condition, ad_from_jobs(holding, demand), classad::Ad()).is_true());
    }
  }
  return passing;
}

}  // namespace

ValueColumn job_weights(const ads::AdList& jobs, const policy::Policy& policy, classad::EvalGlobals globals) {
  const std::string cores = "(int(RequestCpus) ?: 1)";
  const std::array sizes = {std::pair("Cpus", Expression(cores)),
                            std::pair("Memory", Expression(fmt::format("int(RequestMemory) ?: (1024 * {})", cores))),
                            std::pair("Disk", Expression(fmt::format("int(RequestDisk) ?: (1024 * {})", cores)))};
  ads::AdList weighed = jobs.copy();
  if (!policy.schedd_slot_weight) {
    for (const auto& [resource, size] : sizes) weighed.add(resource, size.tree());
  }
  const std::string weight = !policy.uses_weighted_demand ? "1"
                             : !policy.schedd_uses_slot_weights
                                 ? cores
                                 : policy.schedd_slot_weight.value_or(policy.slot_weight).source;
  const Expression checked(fmt::format("isError(({0}\n) + 0) ? {1} : ({0}\n) ?: {1}", weight, cores));
  return plan::evaluate_each(weighed, checked.tree(), globals);
}

void restore_fractions(Demand& demand, const Pool& pool, const policy::Policy& policy, classad::EvalGlobals globals) {
  const ValueColumn weights = job_weights(demand.ads, policy, globals);
  for (Submitter& submitter : demand.submitters) {
    std::map<std::uint32_t, double> lost;  // By schedd.
    double idle = 0;
    for (const Request& request : submitter.requests) {
      const double weight = std::max(0.0, weights[request.ad].number_or(1));
      if (weight > std::trunc(weight)) lost[request.schedd] += (weight - std::trunc(weight)) * request.count;
      idle += weight * request.count;
    }
    if (lost.empty()) continue;
    const auto usage = pool.usage.find(submitter.name);
    const double running = usage != pool.usage.end() ? usage->second.weight : 0;
    double total = 0;
    for (SubmitterAtSchedd& at_schedd : submitter.at_schedds) total += at_schedd.demand += lost[at_schedd.schedd];
    submitter.at_schedds.front().demand += std::max(0.0, idle + running - total);
  }
}

std::vector<SubmitterJobs> sort_out(const ads::AdList& jobs, std::size_t idle, const policy::Policy& policy,
                                    classad::EvalGlobals globals, Demand& demand) {
  const Names submitters = find_submitters(jobs, policy, globals);
  const Names schedds = schedds_of(jobs);
  for (const std::string& name : submitters.distinct) demand.submitters.push_back({name});
  demand.schedds = schedds.distinct;

  std::map<std::pair<std::uint32_t, std::uint32_t>, SubmitterJobs> by_key;
  SubmitterJobs* latest = nullptr;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    const std::pair key(submitters.numbers[job], schedds.numbers[job]);
    if (latest == nullptr || key != std::pair(latest->submitter, latest->schedd)) {
      latest = &by_key.try_emplace(key, SubmitterJobs{key.first, key.second}).first->second;
    }
    (job < idle ? latest->idle_jobs : latest->running_jobs).push_back(job);
  }
  const ValueColumn weights = job_weights(jobs, policy, globals);
  std::vector<SubmitterJobs> holdings;
  for (auto& [key, holding] : by_key) {
    holding.idle_weight = total_weight(weights, holding.idle_jobs);
    holding.running_weight = total_weight(weights, holding.running_jobs);
    holdings.push_back(std::move(holding));
  }
  return holdings;
}

void exclude_submitters(std::span<SubmitterJobs> holdings, const Demand& demand, const ads::AdList& submitter_ads,
                        const policy::Policy& policy, classad::EvalGlobals globals) {
  const auto exclude_unless = [&](const classad::Expr& condition, Exclusion exclusion) {
    const std::vector<bool> passes = submitters_passing(condition, holdings, demand, submitter_ads, policy, globals);
    for (std::size_t i = 0; i < holdings.size(); ++i) {
      if (!passes[i]) holdings[i].exclusion = exclusion;
    }
  };
  if (!submitter_ads.empty())
    exclude_unless(Expression("SkipMatchmaking =!= true").tree(), Exclusion::kSkipMatchmaking);
  if (policy.submitter_constraint)
    exclude_unless(policy.submitter_constraint->expression.tree(), Exclusion::kSubmitterConstraint);
}

}  // namespace updraft::pool
