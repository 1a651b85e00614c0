#include "matchmaker/policy/policy.hpp"

#include <algorithm>

#include "host/base/ascii.hpp"
#include "host/classad/regex.hpp"
#include "host/config/user_maps.hpp"
#include "host/config/version.hpp"
#include "matchmaker/policy/review.hpp"

namespace updraft::policy {

namespace {

std::map<std::string, KnobExpression> read_match_expressions(const Knobs& knobs) {
  const std::string prefix = "NegotiatorMatchExpr";
  std::map<std::string, KnobExpression> expressions;
  for (const std::string& name : knobs.list("NEGOTIATOR_MATCH_EXPRS")) {
    if (auto expression = knobs.expression(name))
      expressions.emplace(name.starts_with(prefix) ? name : prefix + name, *std::move(expression));
  }
  return expressions;
}

AttributePruning read_pruning(const config::Config& config) {
  if (pool_version(config) < config::Version{25, 5, 1}) return {};
  const std::string names =
      "CurrentTime LastHeardFrom RemoteUser RemoteOwner TotalJobRunTime MachineLastMatchTime JobCurrentStartDate "
      "JobState Mips KFlops SlotID DSlotId PartitionableSlot DynamicSlot Offline PelicanPluginVersion " +
      (config.unexpanded("REMOVE_SIGNIFICANT_ATTRIBUTES") != nullptr
           ? config.value("REMOVE_SIGNIFICANT_ATTRIBUTES")
           : "CpusUsage DiskUsage GPUsUsage MemoryUsage ResidentSetSize");
  const std::vector<std::string_view> items = base::list_items(names);
  const config::Setting pattern = config.find("REMOVE_SIGNIFICANT_ATTRIBUTES_REGEX").value_or(config::Setting());
  if (!classad::Regex::compile(pattern.value, "i"))
    throw base::InputError({pattern.where, pattern.name + " is not a regular expression"});
  return {{items.begin(), items.end()}, pattern.value};
}

}  // namespace

bool Policy::has_share_trees() const { return std::ranges::any_of(partitions, &Partition::has_share_tree); }

double ConcurrencyMaxima::of(const std::string& name) const {
  const Knobs knobs(config_);
  std::optional<double> maximum = knobs.number_if_set(name + "_LIMIT");
  if (const std::size_t dot = name.rfind('.'); !maximum && dot != std::string::npos) {
    maximum = knobs.number_if_set("CONCURRENCY_LIMIT_DEFAULT_" + name.substr(0, dot));
  }
  return maximum ? *maximum : knobs.number("CONCURRENCY_LIMIT_DEFAULT");
}

std::string Policy::submitter_name(std::string_view at_schedd) const {
  const std::optional<std::string> group =
      user_maps.look_up("GROUP_PREFIX", at_schedd.substr(at_schedd.rfind('@') + 1));
  return (group ? *group + '.' : "").append(at_schedd);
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

Policy read_policy(const config::Config& config, base::Diagnostics& warnings) {
  const Knobs knobs(config);
  std::ranges::copy(overlooked_knobs(config), std::back_inserter(warnings));
  const auto first_set = [&](const std::string& name, const std::string& other) {
    return config.find(name) ? name : other;
  };
  const auto of_schedds = [&](const std::string& name) { return first_set("SCHEDD." + name, name); };
  const config::Setting* domain = config.unexpanded("UID_DOMAIN");
  return {
      .uid_domain = domain != nullptr && !domain->is_default ? knobs.string("UID_DOMAIN") : "",
      .added_significant = knobs.list("ADD_SIGNIFICANT_ATTRIBUTES"),
      .removed_significant = knobs.list("REMOVE_SIGNIFICANT_ATTRIBUTES"),
      .pruning = read_pruning(config),
      .user_maps = config::read_user_maps(config, warnings),
      .submitter_constraint = knobs.expression("NEGOTIATOR_SUBMITTER_CONSTRAINT"),
      .job_constraint = knobs.expression("NEGOTIATOR_JOB_CONSTRAINT"),
      .uses_global_job_priorities = knobs.boolean("USE_GLOBAL_JOB_PRIOS"),
      .most_job_priorities = knobs.number("MAX_GLOBAL_JOB_PRIOS"),
      .depth_first = knobs.boolean("NEGOTIATOR_DEPTH_FIRST"),
      .schedds_claim_leftovers = knobs.boolean(of_schedds("CLAIM_PARTITIONABLE_LEFTOVERS")),
      .schedd_uses_slot_weights = knobs.boolean(of_schedds("SCHEDD_USE_SLOT_WEIGHT")),
      .schedd_slot_weight = knobs.expression(of_schedds("SCHEDD_SLOT_WEIGHT")),
      .slot_constraint = knobs.expression("NEGOTIATOR_SLOT_CONSTRAINT"),
      .pool_size_constraint =
          knobs.expression(first_set("NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", "GROUP_DYNAMIC_MACH_CONSTRAINT")),
      .match_expressions = read_match_expressions(knobs),
      .slot_weight = knobs.expression_or_default("SLOT_WEIGHT"),
      .forces_slot_weight = knobs.boolean("FORCE_NEGOTIATOR_SLOT_WEIGHT"),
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
      .discounts_suspended = knobs.boolean("NEGOTIATOR_DISCOUNT_SUSPENDED_RESOURCES"),
      .half_life = knobs.number("PRIORITY_HALFLIFE"),
      .factors = {knobs.number("DEFAULT_PRIO_FACTOR"), knobs.number("NICE_USER_PRIO_FACTOR"),
                  knobs.number("REMOTE_PRIO_FACTOR"), knobs.string("ACCOUNTANT_LOCAL_DOMAIN")},
      .concurrency = ConcurrencyMaxima(config),
      .groups = GroupTree(knobs, warnings),
      .group_sort = knobs.expression_or_default("GROUP_SORT_EXPR"),
      .allows_oversubscription = knobs.boolean("NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION"),
      .enforces_quotas_strictly = knobs.boolean("NEGOTIATOR_STRICT_ENFORCE_QUOTA"),
      .allocation_rounds = knobs.number("GROUP_QUOTA_MAX_ALLOCATION_ROUNDS"),
      .round_robin_rate = knobs.number("GROUP_QUOTA_ROUND_ROBIN_RATE"),
      .partitions = read_partitions(knobs, warnings),
      .interval = std::max<std::int64_t>(knobs.duration("NEGOTIATOR_INTERVAL").count(), 1),
  };
}

}  // namespace updraft::policy
