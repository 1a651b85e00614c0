#include "matchmaker/policy/policy.hpp"

#include <algorithm>
#include <array>

namespace updraft::policy {
namespace {

void warn_of_unhonoured(const Knobs& knobs, std::vector<text::Diagnostic>& warnings) {
  constexpr std::array kSwitches = {"ALLOW_PSLOT_PREEMPTION", "NEGOTIATOR_DEPTH_FIRST", "NEGOTIATOR_IGNORE_JOB_RANKS",
                                    "USE_GLOBAL_JOB_PRIOS"};
  constexpr std::array kValues = {"CLASSAD_USER_MAP_NAMES", "NEGOTIATOR_CLASSAD_USER_MAP_NAMES",
                                  "NEGOTIATOR_JOB_CONSTRAINT", "NEGOTIATOR_SUBMITTER_CONSTRAINT",
                                  "SIGNIFICANT_ATTRIBUTES"};
  const auto warn = [&](const char* name) {
    if (const auto setting = knobs.config().find(name)) {
      warnings.push_back({setting->where, setting->name + " is not honoured, so HTCondor may decide otherwise"});
    }
  };
  for (const char* name : kSwitches) {
    if (knobs.boolean(name)) warn(name);
  }
  std::ranges::for_each(kValues, warn);
}

}  // namespace

double ConcurrencyMaxima::of(const std::string& name) const {
  const Knobs knobs(config_);
  std::optional<double> maximum = knobs.number_if_set(name + "_LIMIT", -1e308);
  if (const std::size_t dot = name.rfind('.'); !maximum && dot != std::string::npos) {
    maximum = knobs.number_if_set("CONCURRENCY_LIMIT_DEFAULT_" + name.substr(0, dot), -1e308);
  }
  return maximum ? *maximum : knobs.number("CONCURRENCY_LIMIT_DEFAULT", -1e308);
}

double Policy::factor_for_newcomer(std::string_view submitter) const {
  const double of_group = groups[groups.group_of(submitter)].priority_factor;
  const bool is_remote =
      !factors.local_domain.empty() && submitter.substr(submitter.find('@') + 1) != factors.local_domain;
  const double factor = submitter.starts_with("nice-user") ? factors.nice
                        : of_group != 0                    ? of_group
                        : is_remote                        ? factors.remote
                                                           : factors.usual;
  return std::max(factor, 1.0);
}

Policy read_policy(const config::Config& config, std::vector<text::Diagnostic>& warnings) {
  const Knobs knobs(config);
  warn_of_unhonoured(knobs, warnings);
  return {
      .uid_domain = knobs.string("UID_DOMAIN"),
      .added_significant = knobs.list("ADD_SIGNIFICANT_ATTRIBUTES"),
      .removed_significant = knobs.list("REMOVE_SIGNIFICANT_ATTRIBUTES"),
      .slot_constraint = knobs.expression("NEGOTIATOR_SLOT_CONSTRAINT"),
      .pool_size_constraint = knobs.expression("NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT"),
      .slot_weight = knobs.expression_or_default("SLOT_WEIGHT"),
      .uses_slot_weights = knobs.boolean("NEGOTIATOR_USE_SLOT_WEIGHTS"),
      .uses_weighted_demand = knobs.boolean("NEGOTIATOR_USE_WEIGHTED_DEMAND"),
      .pre_job_rank = knobs.expression("NEGOTIATOR_PRE_JOB_RANK"),
      .post_job_rank = knobs.expression("NEGOTIATOR_POST_JOB_RANK"),
      .keeps_match_lists = knobs.boolean("NEGOTIATOR_MATCHLIST_CACHING"),
      .considers_preemption = knobs.boolean("NEGOTIATOR_CONSIDER_PREEMPTION"),
      .considers_early_preemption = knobs.boolean("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION"),
      .preemption_requirements = knobs.expression("PREEMPTION_REQUIREMENTS"),
      .preemption_rank = knobs.expression("PREEMPTION_RANK"),
      .ignores_priorities = knobs.boolean("NEGOTIATOR_IGNORE_USER_PRIORITIES"),
      .factors = {knobs.number("DEFAULT_PRIO_FACTOR", 0), knobs.number("NICE_USER_PRIO_FACTOR", 0),
                  knobs.number("REMOTE_PRIO_FACTOR", 0), knobs.string("ACCOUNTANT_LOCAL_DOMAIN")},
      .concurrency = ConcurrencyMaxima(config),
      .groups = GroupTree(knobs, warnings),
      .group_sort = knobs.expression_or_default("GROUP_SORT_EXPR"),
      .allows_oversubscription = knobs.boolean("NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION"),
      .enforces_quotas_strictly = knobs.boolean("NEGOTIATOR_STRICT_ENFORCE_QUOTA"),
      .allocation_rounds = knobs.number("GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", 1),
      .round_robin_rate = knobs.number("GROUP_QUOTA_ROUND_ROBIN_RATE", 1),
  };
}

}  // namespace updraft::policy
