// What must hold of any cycle, on random pools.
#include <fmt/core.h>

#include <set>

#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/pools.hpp"
#include "tests/support/random_pools.hpp"

namespace updraft::testing {
namespace {

std::string shuffled(std::string_view ads, Dice& dice) {
  std::vector<std::vector<std::string_view>> all;
  for (; !ads.empty(); ads.remove_prefix(ads.find("\n\n") + 2))
    all.push_back(base::split(ads.substr(0, ads.find("\n\n")), "\n"));
  dice.shuffle(all);
  std::string result;
  for (std::vector<std::string_view>& lines : all) {
    dice.shuffle(lines);
    for (const std::string_view line : lines) result.append(line).append("\n");
    result += '\n';
  }
  return result;
}

using AnyCycle = OnEachBackend;
UPDRAFT_ON_EACH_BACKEND(AnyCycle);

TEST_P(AnyCycle, DecidesTheSameForAnyThreadsBackendAndOrderOfAds) {
  std::size_t matches = 0;
  for (std::uint64_t seed = 0; seed < seeds(30); ++seed) {
    PoolTexts pool = random_pool(seed);
    const Outcome on_one_thread = negotiate(pool);
    Dice dice(seed);
    for (std::string* ads : {&pool.slots, &pool.jobs, &pool.userprio}) *ads = shuffled(*ads, dice);
    const Outcome outcome = negotiate(pool, engine());
    ASSERT_TRUE(outcome.matches == on_one_thread.matches) << "seed " << seed;
    ASSERT_EQ(outcome.idle, on_one_thread.idle) << "seed " << seed;
    ASSERT_EQ(outcome.autoclusters, on_one_thread.autoclusters) << "seed " << seed;
    matches += outcome.matches.size();
  }
  EXPECT_GT(matches, 1000U);
}

TEST_P(AnyCycle, DecidesTheSameByTopKAsByAPlainSort) {
  for (std::uint64_t seed = 100; seed < 100 + seeds(30); ++seed) {
    const Outcome by_sort = negotiate(random_pool(seed, true), engine({0, 0, 0, 0}));
    const Outcome by_top_k = negotiate(random_pool(seed), engine());
    ASSERT_TRUE(by_top_k.matches == by_sort.matches) << "seed " << seed;
    ASSERT_EQ(by_top_k.idle, by_sort.idle) << "seed " << seed;
    ASSERT_TRUE(by_sort.reference_pairs > 0 || by_sort.matches.empty());
  }
}

/// Slots that are carved or held, and clauses that no kernel runs: on usage, on patterns and on lists.
PoolTexts pool_with_dear_clauses(std::uint64_t seed) {
  Dice dice(seed);
  PoolTexts pool = random_pool(seed);
  pool.config +=
      dice.pick({"", "NEGOTIATOR_PRE_JOB_RANK = -Cpus * 1000 - Memory\n", "NEGOTIATOR_PRE_JOB_RANK = Cpus\n"});
  pool.config += dice.pick({"", "PREEMPTION_REQUIREMENTS = Rack % 13 > Near % 7 || RemoteUserResourcesInUse > 9\n",
                            "PREEMPTION_REQUIREMENTS = Rack > SubmitterUserResourcesInUse\n"});
  pool.config += dice.pick({"", "PREEMPTION_RANK = RemoteUserResourcesInUse * Rack - SubmitterUserResourcesInUse\n",
                            "NEGOTIATOR_POST_JOB_RANK = floor(Memory / 1.5) * (Rack > SubmitterUserResourcesInUse)\n"});
  const char* start =
      dice.pick({"true", "TARGET.RequestMemory < 900", "TARGET.RequestMemory < 9000 || SubmitterUserResourcesInUse < 9",
                 "isUndefined(TARGET.RequestDisk) || Rack > 20", "Rack % 3 > 0 || SubmitterUserResourcesInUse < 9"});
  const char* odd_policy = dice.pick({"Cpus > 8 ? 2 : Cpus", "TARGET.RequestCpus * 0.5", "2"});
  for (auto slots = dice.pick<std::size_t>({0, 12, 80}); slots > 0; --slots) {
    std::string ad = fmt::format("Requirements = {} && Cpus > 0; Rack = {}", start, dice.below(40));
    ad += fmt::format("; Site = {}", dice.pick({R"("north")", R"("South")", R"("east")", R"("")", "7", "undefined"}));
    ad += fmt::format("; Cpus = {}", dice.pick({1, 4, 8, 16}));
    ad += fmt::format("; Memory = {}", dice.one_in(60) ? "4000.0" : dice.pick({"1000", "4000", "9000"}));
    if (!dice.one_in(4)) {
      ad += fmt::format(R"(; PartitionableSlot = true; MachineResources = "Cpus Memory"; ConsumptionCpus = {};
                           ConsumptionMemory = quantize(TARGET.RequestMemory, {{512}}))",
                        dice.pick({"TARGET.RequestCpus", "TARGET.RequestCpus", odd_policy}));
      if (dice.one_in(6)) ad += R"(; MachineResources = "Cpus Memory Disk"; Disk = 9; ConsumptionDisk = 1)";
      ad += dice.pick({"", "", "; SlotWeight = Cpus + Memory / 4000"});
    }
    pool.add_slots(1, ad);
  }
  for (int cluster = 0; cluster < 30; ++cluster) {
    std::string ad =
        fmt::format("Requirements = Cpus >= RequestCpus && {}",
                    dice.pick({"regexp(Pattern, string(Rack))", "stringListMember(TARGET.Site, Sites)",
                               "stringListIMember(TARGET.Site, Sites)", "Memory >= RequestMemory",
                               "Memory / 3000 > Cpus % 3", "Sites =?= undefined || regexp(Pattern, string(Rack))"}));
    ad += dice.pick({"", "; Rank = RequestMemory - Memory", "; Rank = min({Cpus, Rack})"});
    ad += fmt::format(R"(; Pattern = "{}$")", dice.below(12));
    ad += fmt::format("; Sites = {}", dice.pick({R"("north, south")", R"("East South")", R"("")", "undefined", "3"}));
    ad += fmt::format("; RequestCpus = {}", dice.pick({1, 1, 2, 4}));
    ad += fmt::format("; RequestMemory = {}", dice.pick({100, 700, 3000}));
    const int count = dice.pick({1, 3, 30});
    pool.add_jobs(kSubmitters[dice.below(kSubmitters.size())], count, ad);
  }
  return pool;
}

TEST_P(AnyCycle, DecidesTheSameWhetherDearClausesAreTestedLastOrOnEveryPair) {
  std::array<std::size_t, 2> evaluations{};
  for (std::uint64_t seed = 0; seed < seeds(40); ++seed) {
    const PoolTexts pool = pool_with_dear_clauses(seed);
    const Outcome plain = negotiate(pool, engine({.cells_in_a_table = 0, .takes_shortcuts = false}));
    const Outcome quick = negotiate(pool, engine({.cells_in_a_table = seed % 4 == 0 ? 9999U : 0U}));
    ASSERT_TRUE(quick.matches == plain.matches) << "seed " << seed;
    ASSERT_EQ(quick.idle, plain.idle) << "seed " << seed;
    evaluations[0] += plain.reference_pairs;
    evaluations[1] += quick.reference_pairs;
  }
  EXPECT_GT(evaluations[0], 2 * evaluations[1]);
}

/// Free slots of several weights, and distinct jobs that may all want the same ones. Some match nothing, or little.
PoolTexts fragmented_pool(std::uint64_t seed, bool hide_ranks) {
  Dice dice(seed);
  PoolTexts pool{.config = fmt::format("NEGOTIATOR_PRE_JOB_RANK = 0\nLICENCE_LIMIT = {}\n", kLicences)};
  for (const char* line : {"GROUP_NAMES = a, b\nGROUP_QUOTA_DYNAMIC_a = 0.3\nGROUP_QUOTA_DYNAMIC_b = 0.4",
                           "NEGOTIATOR_CONSIDER_PREEMPTION = false", "NEGOTIATOR_USE_SLOT_WEIGHTS = false",
                           "NEGOTIATOR_MATCHLIST_CACHING = false"}) {
    if (dice.one_in(3)) pool.config += fmt::format("{}\n", line);
  }
  for (auto slots = dice.pick<std::size_t>({20, 100, 700}); slots > 0; --slots) {
    const int cores = dice.pick({1, 2, 4, 16});
    const std::size_t rack = dice.below(200);
    pool.add_slots(1, fmt::format("Cpus = {}; Rack = {}; PartitionableSlot = {}", cores, rack, dice.one_in(4)));
  }
  const auto spread = dice.pick<std::size_t>({8, 200});
  for (int cluster = 0; cluster < 200; ++cluster) {
    std::string ad = fmt::format("Rank = {}(-(Rack - Near) * (Rack - Near))", hide_ranks ? "debug" : "");
    ad += fmt::format("; RequestCpus = {}", dice.pick({1, 1, 2, 4, 16, 32}));
    ad += fmt::format("; Near = {}", dice.below(spread));
    ad += fmt::format("; Requirements = TARGET.Cpus >= RequestCpus && Rack < {}", dice.below(400));
    if (dice.one_in(8)) ad += R"(; ConcurrencyLimits = "licence")";
    const int count = dice.pick({1, 1, 1, 1, 1, 1, 2, 40});
    pool.add_jobs(kSubmitters[dice.below(kSubmitters.size())], count, ad);
  }
  return pool.add_record("a.ada", 600, "Ceiling = 37").add_record("eve", 9000);
}

TEST_P(AnyCycle, DecidesTheSameFromShortListsAsFromBitRows) {
  std::map<std::string, std::size_t> reasons;
  for (std::uint64_t seed = 300; seed < 300 + seeds(40); ++seed) {
    const Outcome by_rows = negotiate(fragmented_pool(seed, true), engine({0, 0, 0}));
    const plan::Budget budget = seed % 4 == 0 ? plan::Budget{.bytes_of_cached_rows = 2000} : plan::Budget();
    const Outcome by_lists = negotiate(fragmented_pool(seed, false), engine(budget));
    ASSERT_TRUE(by_lists.matches == by_rows.matches) << "seed " << seed;
    ASSERT_EQ(by_lists.idle, by_rows.idle) << "seed " << seed;
    ASSERT_GT(by_rows.reference_pairs, by_lists.reference_pairs);
    for (const auto& [submitter, idle] : by_lists.idle) reasons.insert(idle.begin(), idle.end());
  }
  EXPECT_GE(reasons.size(), 5U);
}

/// So many jobs fail on each slot's leftovers that the kernels are asked where each of them may start.
TEST(AnyCycleOnTheCpu, StartsOnLeftoversTheFewJobsThatFitAmongManyThatDoNot) {
  PoolTexts pool;
  for (int rack = 0; rack < 40; ++rack)
    pool.add_slots(1, fmt::format("Cpus = 3; Rack = {}; PartitionableSlot = true", rack));
  for (int job = 0; job < 300; ++job)
    pool.add_jobs("ada", 1,
                  fmt::format("Requirements = Cpus >= RequestCpus && Rack == {}", job < 180 ? 40 + job : job % 40));
  with_cycle(pool, [](const auto&, const auto&, const negotiation::Decisions& decisions) {
    ASSERT_EQ(decisions.matches.size(), 40U);
    for (const negotiation::Match& match : decisions.matches) EXPECT_EQ(match.also_starts.size(), 2U);
  });
}

TEST(AnyCycleOnTheCpu, GivesNoSlotTwiceAndPassesNoLimit) {
  std::size_t carved_again = 0;
  for (std::uint64_t seed = 200; seed < 200 + seeds(60); ++seed) {
    const PoolTexts pool = random_pool(seed);
    with_cycle(pool, [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& decisions) {
      std::map<std::uint32_t, std::vector<std::uint32_t>> ads_by_candidate;
      for (const negotiation::Match& match : decisions.matches) {
        std::vector<std::uint32_t>& ads = ads_by_candidate[match.candidate];
        EXPECT_TRUE(ads.empty() || inputs.pool.candidates[match.candidate].has_consumption_policy) << "seed " << seed;
        carved_again += ads.empty() ? 0U : 1U;
        ads.push_back(inputs.ad_of(match.submitter, match.request));
        for (const std::uint32_t request : match.also_starts) ads.push_back(inputs.ad_of(match.submitter, request));
        double cores = 0;
        int gpus = 0;
        for (const std::uint32_t ad : ads) {
          cores += inputs.demand.ads.ad(ad).find("RequestCpus")->value.as_real();
          gpus += inputs.demand.ads.ad(ad).find("RequestGPUs") != nullptr ? 1 : 0;
        }
        EXPECT_LE(cores, inputs.pool.candidates[match.candidate].cores) << "seed " << seed;
        EXPECT_LE(gpus, 1) << "seed " << seed << ": only one card passes RequireGPUs";
      }
    });
    Outcome outcome = negotiate(pool);
    ASSERT_LE(outcome.weights["a.ada"], kCeiling) << "seed " << seed;
    ASSERT_LE(std::ranges::count(outcome.matches, "b.x.cy", &Match::submitter), kLicences) << "seed " << seed;
  }
  EXPECT_GT(carved_again, 20U);
}

}  // namespace
}  // namespace updraft::testing
