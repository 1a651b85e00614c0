// A full pool in which fair share is enforced by preemption, at the least cost in lost work.
#include "bench/pools/machines.hpp"
#include "bench/pools/recipes.hpp"

namespace updraft::bench {
namespace {

constexpr const char* kEvictionPolicy = R"(SINCE_SAVED = (time() - (MY.LastSaved ?: MY.JobStart))
FAR_BETTER = RemoteUserPrio > SubmitterUserPrio * (1.5 + $(SINCE_SAVED) / 43200.0)
HAS_MORE = RemoteUserResourcesInUse > SubmitterUserResourcesInUse + 2 * MY.Cpus
RIPE = MY.IsFiller || time() - MY.JobStart > ifThenElse(TARGET.Urgent =?= true, 600, 7200)
PREEMPTION_REQUIREMENTS = TARGET.Filler =!= true && ($(RIPE)) && $(FAR_BETTER) && (MY.IsFiller || $(HAS_MORE))
PREEMPTION_RANK = 1e7 * MY.IsFiller + 100 * RemoteUserResourcesInUse + RemoteUserPrio / SubmitterUserPrio - MY.Cpus * $(SINCE_SAVED)
NEGOTIATOR_PRE_JOB_RANK = 100 * (RemoteOwner =?= undefined) - (MY.Cpus - TARGET.RequestCpus) - 10 * (MY.ForLightUsers && SubmitterUserPrio > 20000)
NEGOTIATOR_POST_JOB_RANK = -floor((MY.Memory - TARGET.RequestMemory) / 4096.0))";

Ad contested_slot(Writer& pool, std::size_t number, const std::vector<Submitter>& holders) {
  Draws& dice = pool.dice();
  const auto cores = dice.pick<std::size_t>({1, 1, 1, 2, 4, 8});
  Ad slot = static_slot(pool, number,
                        {cores, cores * dice.pick<std::size_t>({2048, 4096, 8192}), dice.between(20, 400) * kKbInGb});
  slot.set({{"ForLightUsers", dice.one_in(8)},
            {"HasFrames", !dice.one_in(3)},
            {"SlotWeight", "Cpus + Memory / 8192"},
            {"Start", "!ForLightUsers || TARGET.Filler =?= true || TARGET.EstimatedHours <= 8"}});
  if (dice.percent(6)) return slot;
  slot.take(claim_of(pool, dice.favourite_of(holders)));
  slot.set("IsFiller", dice.one_in(7));
  if (dice.one_in(3)) slot.set("LastSaved", pool.now() - dice.between(0, std::stoul(slot["TotalJobRunTime"])) / 8);
  return slot;
}

Ad contending_request(Draws& dice) {
  const auto cores = dice.pick<std::size_t>({1, 1, 1, 1, 2, 4, 8});
  const std::vector<std::string> wishes = {"(TARGET.HasFrames)", "(TARGET.OpSysMajorVer == 9)",
                                           fmt::format("(TARGET.KFlops > {})", 500'000 * dice.between(3, 8))};
  return {{"Requirements", requirements(dice.some_of(wishes, 0, 2))},
          {"RequestCpus", cores},
          {"RequestMemory", cores * 512 * dice.between(1, 12)},
          {"RequestDisk", dice.between(1, 60) * kKbInGb},
          {"EstimatedHours", dice.pick({1, 4, 8, 24, 48})},
          {"Urgent", dice.one_in(12)},
          {"Filler", dice.one_in(8)},
          {"Rank", dice.pick({"0.0", "0.0", "0.0", "TARGET.KFlops / 1000000", "TARGET.HasFrames"})}};
}

}  // namespace

void write_evictions(Writer& pool) {
  pool.configure(kEvictionPolicy);
  const std::vector<Submitter> users = add_submitters(pool, 20 + pool.per_thousand(30));
  const std::vector<Submitter> holders(users.rbegin(), users.rend());  // Those who wait the most hold the least.
  for (std::size_t number = 0; number < pool.slots(); ++number)
    pool.add_slot(contested_slot(pool, number, holders).lines());
  add_queue(pool, users, {pool.per_thousand(200), pool.per_thousand(4000), [&](const Submitter&) {
                            return contending_request(pool.dice());
                          }});
}

}  // namespace updraft::bench
