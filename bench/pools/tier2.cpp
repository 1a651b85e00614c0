// A grid site that serves experiments by quota, and keeps eight-core jobs from starving among single-core ones.
#include "bench/pools/machines.hpp"
#include "bench/pools/recipes.hpp"

namespace updraft::bench {
namespace {

constexpr const char* kSitePolicy = R"(GROUP_ACCEPT_SURPLUS = true
GROUP_AUTOREGROUP = true
GROUP_QUOTA_MAX_ALLOCATION_ROUNDS = 10
NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION = false
NEGOTIATOR_CONSIDER_PREEMPTION = false
FULLNESS = (GroupQuota > 0 ? GroupResourcesInUse / GroupQuota : 1e6)
GROUP_SORT_EXPR = AccountingGroup =?= "<none>" ? 1e9 : AccountingGroup =?= "probes" ? -100 : $(FULLNESS) - 10 * regexp("[.]wide$", AccountingGroup)
NEGOTIATOR_PRE_JOB_RANK = (MY.KeptForWide =?= (TARGET.RequestCpus >= 8)) + (MY.Cpus % 8 >= TARGET.RequestCpus)
NEGOTIATOR_POST_JOB_RANK = -abs(MY.Memory - TARGET.RequestMemory - 3000 * (MY.Cpus - TARGET.RequestCpus)) - MY.KFlops / 1e7
GROUP_NAMES = probes
GROUP_QUOTA_probes = 8)";

constexpr const char* kSiteStart =
    "NodeIsHealthy && (!Emptying || TARGET.RequestCpus >= 8) && !stringListMember(TARGET.Experiment,BrokenMounts) && "
    "(RebootAt =?= undefined || time() + 60 * TARGET.MaxMinutes < RebootAt)";

/// Returns the groups that have users. One experiment in four may not use the surplus for analysis.
std::vector<std::string> add_experiments(Writer& pool, const std::vector<std::string>& experiments) {
  std::vector<std::string> leaves = {"probes"};
  for (const std::string& experiment : add_groups(pool, "", experiments)) {
    for (const std::string& role : add_groups(pool, experiment, {"production", "analysis"})) {
      for (const std::string& leaf : add_groups(pool, role, {"narrow", "wide"})) leaves.push_back(leaf);
    }
    if (pool.dice().one_in(4)) pool.configure(fmt::format("GROUP_ACCEPT_SURPLUS_{}.analysis = false", experiment));
  }
  return leaves;
}

Resources size_for(Draws& dice, const Submitter& user) {
  const std::size_t cores = user.group.ends_with(".wide") ? dice.pick<std::size_t>({8, 8, 8, 16}) : 1;
  return {cores, cores * 250 * dice.between(6, 20), cores * dice.pick<std::size_t>({5, 10, 20}) * kKbInGb};
}

void add_worker(Writer& pool, std::size_t number, const std::vector<Submitter>& users,
                const std::vector<std::string>& experiments) {
  Draws& dice = pool.dice();
  const Resources size = server_size(dice);
  Ad slot = partitionable_slot(pool, number, size);
  slot.set({{"Start", kSiteStart},
            {"SlotWeight", "max({ Cpus,floor(Memory / 4000) })"},
            {"NodeIsHealthy", !dice.one_in(30)},
            {"Emptying", dice.one_in(10)},
            {"KeptForWide", dice.one_in(2)},
            {"BrokenMounts", quoted("{}", dice.one_in(8) ? dice.any_of(experiments) : "")},
            {"CpuLevel", quoted("x86_64-v{}", dice.between(2, 4))}});
  if (dice.one_in(6)) slot.set("RebootAt", pool.now() + 3600 * dice.between(1, 96));
  std::vector<Child> children;
  for (std::size_t busy = 0, wanted = dice.below(size.cores); busy < wanted; busy += children.back().size.cores) {
    const Submitter& holder = dice.favourite_of(users);
    children.push_back({size_for(dice, holder), claim_of(pool, holder)});
  }
  add_family(pool, slot, size, children);
}

Ad site_request(Draws& dice, const Submitter& user) {
  const Resources size = size_for(dice, user);
  const std::vector<std::string> wishes = {"(TARGET.OpSysMajorVer == 9)", R"((TARGET.CpuLevel >= "x86_64-v3"))"};
  return {{"Experiment", quoted("{}", user.group.substr(0, user.group.find('.')))},
          {"RequestCpus", size.cores},
          {"FirstMemory", size.memory},
          {"RequestDisk", size.disk},
          {"NumJobStarts", dice.pick({0, 0, 0, 1, 2})},
          {"RequestMemory", "ifThenElse(NumJobStarts > 0,FirstMemory * 3 / 2,FirstMemory)"},
          {"MaxMinutes", 60 * dice.pick({12, 24, 48, 72, 96})},
          {"JobPrio", dice.below(3)},
          {"Requirements", requirements(dice.some_of(wishes, 0, 2))}};
}

}  // namespace

void write_tier2(Writer& pool) {
  pool.configure(kSitePolicy);
  const std::vector<std::string> experiments = numbered("vo", 6 + pool.per_thousand(2));
  const std::vector<Submitter> users =
      add_submitters(pool, 10 * experiments.size(), add_experiments(pool, experiments));
  for (std::size_t number = 0; pool.slots_left() > 0; ++number) add_worker(pool, number, users, experiments);
  // A compute element submits each job by itself.
  add_queue(pool, users, {pool.per_thousand(4000), pool.per_thousand(4000), [&](const Submitter& user) {
                            return site_request(pool.dice(), user);
                          }});
}

}  // namespace updraft::bench
