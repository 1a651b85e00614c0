// A science portal on cloud machines. A few service accounts submit for everyone, and size each job by its input.
#include "bench/pools/machines.hpp"
#include "bench/pools/recipes.hpp"

namespace updraft::bench {
namespace {

constexpr const char* kPortalPolicy = R"(NEGOTIATOR_CONSIDER_PREEMPTION = false
NEGOTIATOR_PRE_JOB_RANK = MY.Lane =?= TARGET.WantLane
NEGOTIATOR_POST_JOB_RANK = MY.Cpus * 1.0 / MY.TotalCpus - MY.TotalLoadAvg / 100)";

// Lanes for courses are closed to others, and small jobs keep off the large machines.
constexpr const char* kPortalStart =
    R"((Lane == "general" || Lane == TARGET.WantLane) && regexp(TARGET.TenantPattern ?: ".",Tenant) && )"
    "(TotalMemory < 250000 || TARGET.RequestMemory >= 4096 || TARGET.RequestCpus > 2)";

struct Catalogue {
  std::vector<std::string> courses;
  std::vector<std::string> tools = numbered("tool", 400);
  std::vector<std::string> tags = {"docker", "conda", "ssd", "internet", "refdata", "avx512"};
};

Ad cloud_machine(Writer& pool, std::size_t number, const Catalogue& catalogue) {
  Draws& dice = pool.dice();
  const auto cores = dice.pick<std::size_t>({4, 8, 8, 16, 32});
  Ad slot = partitionable_slot(
      pool, number, {cores, cores * dice.pick<std::size_t>({1950, 3900, 7900}), dice.between(50, 500) * kKbInGb});
  add_consumption_policy(slot, 256);
  slot.set({{"Start", kPortalStart},
            {"Zone", dice.below(6)},
            {"TotalLoadAvg", dice.fraction()},
            {"Lane", quoted("{}", dice.percent(80) ? "general" : dice.any_of(catalogue.courses))},
            {"Tenant", quoted("{}-{}", dice.pick({"prod", "prod", "prod", "spot"}), number % 12)},
            {"Tags", quoted("{}", joined(dice.some_of(catalogue.tags, 3, 6), ","))},
            {"CachedTools", quoted("{}", joined(dice.some_of(catalogue.tools, 5, 25), ","))}});
  return slot;
}

Ad tool_run(Draws& dice, const Catalogue& catalogue) {
  std::vector<std::string> wishes;
  for (const std::string& tag : dice.some_of(catalogue.tags, 0, 2))
    wishes.push_back(fmt::format(R"(stringListMember("{}",TARGET.Tags))", tag));
  const bool in_course = dice.one_in(8);
  if (in_course) wishes.emplace_back("(TARGET.Lane == WantLane)");
  Ad job = {{"Requirements", requirements(wishes)},
            {"Tool", quoted("{}", dice.favourite_of(catalogue.tools))},
            {"WantLane", quoted("{}", in_course ? dice.favourite_of(catalogue.courses) : "general")},
            {"RequestCpus", dice.pick({1, 1, 1, 1, 2, 2, 4, 8})},
            {"BaseMemory", 512 << dice.below(5)},
            {"RequestMemory", "BaseMemory + InputMb / 2"},
            {"RequestDisk", "1048576 + 3072 * InputMb"},
            {"DataZone", dice.below(6)},
            {"Rank", dice.pick({"10 * stringListMember(Tool,TARGET.CachedTools) + (TARGET.Zone == DataZone)",
                                "(TARGET.Zone == DataZone) * InputMb - TARGET.TotalLoadAvg * 100",
                                "RequestMemory - TARGET.Memory"})}};
  if (dice.one_in(4)) job.set("TenantPattern", quoted("{}", dice.pick({"^prod-", "^spot-", "-[0-5]$"})));
  return job;
}

}  // namespace

void write_portal(Writer& pool) {
  Draws& dice = pool.dice();
  pool.configure(kPortalPolicy);
  const Catalogue catalogue = {numbered("course", 2 + pool.per_thousand(4))};
  for (std::size_t number = 0; number < pool.slots(); ++number)
    pool.add_slot(cloud_machine(pool, number, catalogue).lines());
  add_queue(
      pool, add_submitters(pool, 4),
      {pool.per_thousand(2000), pool.per_thousand(6000), [&](const Submitter&) { return tool_run(dice, catalogue); },
       [&] { return Ad{{"InputMb", dice.below(1 + dice.below(12'000))}}; }});
}

}  // namespace updraft::bench
