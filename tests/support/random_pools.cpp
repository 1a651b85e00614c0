#include "tests/support/random_pools.hpp"

#include <fmt/core.h>

#include "tests/support/dice.hpp"

namespace updraft::testing {
namespace {

constexpr const char* kWithGpus =
    R"(PartitionableSlot = true; MachineResources = "Cpus GPUs"; GPUs = 2; AvailableGPUs = {GPUs_a,GPUs_b};
       GPUs_a = [Capability = 7]; GPUs_b = [Capability = 8])";
constexpr const char* kConsumption = "; ConsumptionCpus = TARGET.RequestCpus; ConsumptionGPUs = TARGET.RequestGPUs";
constexpr const char* kNeedsGpu = R"(; RequestGPUs = 1; RequireGPUs = Capability >= 8;
    Requirements = Cpus >= RequestCpus && countMatches(MY.RequireGPUs, TARGET.AvailableGPUs) >= RequestGPUs)";

void add_slot(PoolTexts& pool, Dice& dice, bool may_carve) {
  const int cores = dice.pick({1, 1, 2, 8});
  std::string state = dice.one_in(4) ? "PartitionableSlot = true" : dice.one_in(30) ? "Offline = true" : "";
  if (dice.one_in(8)) state = std::string(kWithGpus) + (may_carve && dice.one_in(2) ? kConsumption : "");
  if (dice.one_in(5)) {
    const char* holder = dice.pick({"a.bo", "b.di", "zed"});
    state = fmt::format(R"(State = "Claimed"; RemoteUser = "{}@example.org")", holder);
    pool.add_jobs(holder, 1, fmt::format("JobStatus = 2; RequestCpus = {}", cores));
  }
  const std::size_t rack = dice.below(20);
  pool.add_slots(1, fmt::format("Cpus = {}; Rack = {}; Rank = {}; {}", cores, rack,
                                dice.one_in(6) ? "TARGET.Near == 3" : "0", state));
}

}  // namespace

PoolTexts random_pool(std::uint64_t seed, bool hide_ranks) {
  Dice dice(seed);
  const auto somebody = [&] { return kSubmitters[dice.below(kSubmitters.size())]; };
  PoolTexts pool{.config = fmt::format("LICENCE_LIMIT = {}\nNEGOTIATOR_PRE_JOB_RANK = {}\n", kLicences,
                                       dice.pick({"0", "-Cpus", ""}))};
  for (const char* line :
       {"GROUP_NAMES = a, b, b.x\nGROUP_QUOTA_DYNAMIC_a = 0.3\nGROUP_QUOTA_b = 40\nGROUP_QUOTA_b.x = 15",
        "GROUP_ACCEPT_SURPLUS = true", "NEGOTIATOR_CONSIDER_PREEMPTION = false",
        dice.pick({"SLOT_WEIGHT = Cpus * 1.1", "SLOT_WEIGHT = Cpus * 0.5"}),
        R"(NEGOTIATOR_CLASSAD_USER_MAP_NAMES = GROUP_PREFIX
           CLASSAD_USER_MAPDATA_GROUP_PREFIX = * guest.org a)",
        "PREEMPTION_REQUIREMENTS = RemoteUserResourcesInUse > SubmitterUserResourcesInUse"}) {
    if (dice.one_in(2)) pool.config += fmt::format("{}\n", line);
  }
  const bool may_carve = dice.one_in(2);
  for (auto slots = dice.pick<std::size_t>({10, 60, 600}); slots > 0; --slots) add_slot(pool, dice, may_carve);
  pool.add_jobs("fay", 5, R"(User = "fay@guest.org")");
  const char* rank = hide_ranks ? "debug(-(Rack - Near) * (Rack - Near))" : "-(Rack - Near) * (Rack - Near)";
  for (int cluster = 0; cluster < 60; ++cluster) {
    const int cores = dice.pick({1, 1, 2, 4, 16});
    std::string extra = fmt::format("RequestCpus = {}; Near = {}; Rank = {}", cores, dice.below(20), rank);
    if (dice.one_in(6)) extra += kNeedsGpu;
    const int count = dice.pick({1, 1, 1, 3, 40});
    const std::string_view submitter = somebody();
    pool.add_jobs(submitter, count, submitter == "b.x.cy" ? extra + R"(; ConcurrencyLimits = "licence")" : extra);
  }
  return pool.add_record("a.ada", 600, fmt::format("Ceiling = {}", kCeiling)).add_record("b.di", 2500, "Floor = 6");
}

}  // namespace updraft::testing
