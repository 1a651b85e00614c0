// One kind of cluster under four common policies.
#include "bench/pools/machines.hpp"
#include "bench/pools/recipes.hpp"

namespace updraft::bench {
namespace {

constexpr const char* kShortEnough = "(TARGET.WallHours ?: 24) <= WallLimit";

Ad in_cluster(Draws& dice, std::size_t number, Ad slot) {
  slot.set({{"Start", kShortEnough},
            {"WallLimit", dice.pick({12, 24, 72, 168})},
            {"Cabinet", number / 40},
            {"HasContainers", !dice.one_in(3)},
            {"HasScratch", dice.one_in(2)}});
  return slot;
}

Ad whole_node(Writer& pool, std::size_t number) {
  return in_cluster(pool.dice(), number, partitionable_slot(pool, number, server_size(pool.dice())));
}

Ad one_core(Writer& pool, std::size_t number) {
  const Resources size = {1, std::size_t{2048} << pool.dice().below(4), pool.dice().between(100, 2000) * kKbInGb};
  return in_cluster(pool.dice(), number, static_slot(pool, number, size));
}

Ad plain_request(Draws& dice, std::size_t most_disk_gb) {
  const std::vector<std::string> wishes = {"(TARGET.OpSysMajorVer == 9)", "(TARGET.HasContainers)",
                                           "(TARGET.HasScratch =?= true)"};
  return {{"Requirements", requirements(dice.some_of(wishes, 0, 2))},
          {"WallHours", dice.pick({4, 12, 24, 72})},
          {"RequestMemory", 1024 << dice.below(4)},
          {"RequestDisk", dice.between(1, most_disk_gb) * kKbInGb}};
}

Ad retried_request(Draws& dice) {
  Ad job = plain_request(dice, 1);
  job.set({{"RequestCpus", dice.pick({1, 1, 4, 8})},
           {"RequestMemory", 2048 << dice.below(4)},
           {"Rank", "stringListMember(TARGET.Centre,InputAt) ? 10 : 0"},
           {"Requirements",
            requirements({"(TARGET.Machine =!= MachineAttrMachine0)", "(TARGET.Machine =!= MachineAttrMachine1)",
                          "(Shunned is undefined || !regexp(Shunned,TARGET.Machine))"})}});
  return job;
}

Ad history_of_retries(Writer& pool, const std::vector<std::string>& centres) {
  Draws& dice = pool.dice();
  Ad job = {{"AllowedCentres", quoted("{}", joined(dice.some_of(centres, 3, 60), ","))},
            {"InputAt", quoted("{}", joined(dice.some_of(centres, 2, 2), ","))}};
  for (const std::string& name : numbered("MachineAttrMachine", dice.pick<std::size_t>({0, 1, 1, 2})))
    job.set(name, quoted("node{}.example.org", dice.below(pool.slots())));
  if (dice.percent(30)) {
    const std::size_t first = dice.below(1000);
    job.set("Shunned", quoted("^node({}|{})[0-9]*[.]", first, dice.below(1000)));
  }
  return job;
}

}  // namespace

void write_carved(Writer& pool) {
  pool.configure("NEGOTIATOR_CONSIDER_PREEMPTION = false");
  for (std::size_t number = 0; number < pool.slots(); ++number) {
    Ad slot = whole_node(pool, number);
    add_consumption_policy(slot, 128);
    pool.add_slot(slot.lines());
  }
  const auto request = [&dice = pool.dice()](const Submitter&) {
    Ad job = plain_request(dice, 20);
    job.set({{"RequestCpus", dice.pick({1, 1, 1, 1, 4, 8, 8, 16})}, {"RequestMemory", 1024 << dice.below(5)}});
    return job;
  };
  add_queue(pool, add_submitters(pool, 300), {pool.per_thousand(500), pool.per_thousand(25'000), request});
}

void write_retries(Writer& pool) {
  pool.configure("NEGOTIATOR_PRE_JOB_RANK = 0");
  const std::vector<std::string> centres = numbered("EU_Centre_", 120);
  for (std::size_t number = 0; number < pool.slots(); ++number) {
    Ad slot = whole_node(pool, number);
    slot.set({{"Centre", quoted("{}", pool.dice().favourite_of(centres))},
              {"Start", fmt::format("stringListMember(Centre,TARGET.AllowedCentres) && {}", kShortEnough)}});
    pool.add_slot(slot.lines());
  }
  add_queue(
      pool, add_submitters(pool, 200),
      {pool.per_thousand(100), pool.per_thousand(4000), [&](const Submitter&) { return retried_request(pool.dice()); },
       [&] { return history_of_retries(pool, centres); }});
}

void write_preempting(Writer& pool) {
  Draws& dice = pool.dice();
  pool.configure(R"(GROUP_ACCEPT_SURPLUS = true
WITHIN_GROUP = RemoteUserPrio > SubmitterUserPrio * 1.2 && RemoteGroup =?= SubmitterGroup
ACROSS_GROUPS = SubmitterGroupResourcesInUse < SubmitterGroupQuota && RemoteGroupResourcesInUse > RemoteGroupQuota
PREEMPTION_REQUIREMENTS = TotalJobRunTime > 3600 && ($(WITHIN_GROUP) || $(ACROSS_GROUPS)))");
  const std::vector<std::string> groups = add_groups(pool, "", numbered("chair", 12));
  const std::vector<Submitter> users = add_submitters(pool, 300, groups);
  const std::vector<Submitter> holders(users.rbegin(), users.rend());  // Those who wait the most hold the least.
  for (std::size_t number = 0; number < pool.slots(); ++number) {
    Ad slot = one_core(pool, number);
    const std::string buyer = dice.one_in(3) ? dice.any_of(groups) : "";
    if (!buyer.empty()) slot.set("Rank", fmt::format(R"(TARGET.Chair =?= "{}")", buyer));
    if (dice.percent(98)) {
      const Submitter& holder = dice.favourite_of(holders);
      slot.take(claim_of(pool, holder));
      slot.set("CurrentRank", holder.group == buyer ? 1.0 : 0.0);
    }
    pool.add_slot(slot.lines());
  }
  const auto request = [&](const Submitter& user) {
    Ad job = plain_request(dice, 200);
    job.set("Chair", quoted("{}", user.group));
    return job;
  };
  add_queue(pool, users, {pool.per_thousand(50), pool.per_thousand(2500), request});
}

void write_crowd(Writer& pool) {
  Draws& dice = pool.dice();
  pool.configure("GROUP_ACCEPT_SURPLUS = true\nNEGOTIATOR_CONSIDER_PREEMPTION = false\nCONCURRENCY_LIMIT_DEFAULT = 30");
  std::vector<std::string> units;
  for (const std::string& faculty : add_groups(pool, "", numbered("faculty", pool.per_thousand(3)))) {
    for (const std::string& unit : add_groups(pool, faculty, numbered("unit", 10))) units.push_back(unit);
  }
  const std::vector<Submitter> users = add_submitters(pool, pool.per_thousand(250), units);
  for (std::size_t number = 0; number < pool.slots(); ++number) {
    Ad slot = one_core(pool, number);
    slot.set("Start",
             fmt::format("{} && (Cabinet % 4 != 0 || (TARGET.SubmitterUserResourcesInUse ?: 0) < 20)", kShortEnough));
    if (dice.one_in(2)) slot.take(claim_of(pool, dice.any_of(users)));
    pool.add_slot(slot.lines());
  }
  const auto request = [&](const Submitter&) {
    Ad job = plain_request(dice, 20);
    if (dice.one_in(5)) job.set("ConcurrencyLimits", quoted("seat{}", dice.below(40)));
    return job;
  };
  add_queue(pool, users, {pool.per_thousand(1000), pool.per_thousand(7500), request});
}

}  // namespace updraft::bench
