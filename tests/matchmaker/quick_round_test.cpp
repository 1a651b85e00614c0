// What a quick round matches, and what it leaves to the next cycle.
#include "matchmaker/negotiation/quick_round.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"
#include "tests/support/random_pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

negotiation::Decisions quick_round(const negotiation::Inputs& inputs) {
  kernels::Workers workers(1);
  return negotiation::negotiate_quick_round(inputs, {*kernels::make_cpu_backend(workers), workers});
}

/// Machines of eight cores and 8 GiB, on which ada runs jobs.
class BusyMachines : public ::testing::Test {
 protected:
  void add_machine(const char* name, int free_cores, std::string_view extra = "Memory = 4096") {
    pool.add_slots(1, fmt::format(R"(Name = "{}"; PartitionableSlot = true; Cpus = {}; TotalSlotCpus = 8; )"
                                  "TotalSlotMemory = 8192; Requirements = TARGET.RequestCpus <= Cpus && "
                                  "(TARGET.RequestMemory ?: 0) <= Memory; {}",
                                  name, free_cores, extra));
    pool.add_slots(8 - free_cores, R"(State = "Claimed"; RemoteUser = "ada@example.org")");
  }

  /// Each as "submitter slot".
  std::vector<std::string> matches() const {
    std::vector<std::string> found;
    with_cycle(pool, [&](const negotiation::Inputs& inputs, const auto&, const auto&) {
      for (const negotiation::Match& match : quick_round(inputs).matches) {
        const std::string& name = inputs.demand.submitters[match.submitter].name;
        found.push_back(name.substr(0, name.find('@')) + ' ' + inputs.pool.candidates[match.candidate].name);
      }
    });
    return found;
  }

  PoolTexts pool;
};

TEST_F(BusyMachines, GiveFreedCoresToSmallJobsUnlessOneWideJobWithABetterClaimCouldUseThem) {
  add_machine("a", 1);
  add_machine("b", 2);
  add_machine("c", 1, "Memory = 4096; IsOld = true");
  pool.add_jobs("ada", 20);
  EXPECT_THAT(matches(), ElementsAre("ada a", "ada c", "ada b"));
  pool.add_jobs("bob", 1, "RequestCpus = 4; Requirements = TARGET.IsOld =!= true");
  EXPECT_THAT(matches(), ElementsAre("ada c"));
}

TEST_F(BusyMachines, GiveAHoleToTheWideJobAtOnce) {
  add_machine("a", 4);
  pool.add_jobs("ada", 20).add_jobs("bob", 1, "RequestCpus = 4");
  EXPECT_THAT(matches(), ElementsAre("bob a"));
}

TEST_F(BusyMachines, AreLeftAloneForMemoryAsForCores) {
  add_machine("a", 1);
  pool.add_jobs("ada", 20).add_jobs("bob", 1, "RequestMemory = 6000");
  EXPECT_THAT(matches(), IsEmpty());
}

TEST_F(BusyMachines, AreLeftAloneForAWideJobOnlyAtTheFrontOfItsUsersQueue) {
  add_machine("a", 1);
  pool.add_jobs("ada", 20).add_jobs("ada", 1, "RequestCpus = 4");
  EXPECT_THAT(matches(), ElementsAre("ada a"));
  pool.add_jobs("ada", 1, "RequestCpus = 4; JobPrio = 9");
  EXPECT_THAT(matches(), IsEmpty());
}

TEST_F(BusyMachines, AreNotLeftAloneForAWideJobThatCouldNotHaveThem) {
  add_machine("a", 1);
  const PoolTexts before = pool.add_jobs("ada", 20);
  const auto expect_no_claim = [&](const char* job, double priority, const char* record, const char* config) {
    pool = before;
    pool.add_jobs("bob", 1, job).add_record("bob", priority, record).config = config;
    pool.add_slots(priority > 1000 ? 4 : 0, R"(State = "Claimed"; RemoteUser = "bob@example.org")");
    EXPECT_THAT(matches(), ElementsAre("ada a")) << job << record << config;
  };
  expect_no_claim("RequestCpus = 9", 500, "", "");
  expect_no_claim("RequestCpus = 4", 50'000, "", "");
  expect_no_claim("RequestCpus = 4", 500, "Ceiling = 3", "");
  expect_no_claim(R"(RequestCpus = 4; ConcurrencyLimits = "tape")", 500, "", "TAPE_LIMIT = 0");
}

TEST_F(BusyMachines, AreLeftAloneUnderGroupQuotasAndShareTrees) {
  add_machine("a", 1);
  pool.add_jobs("ada", 20).add_jobs("bio.bob", 1, "RequestCpus = 4");
  const TempFile tree(
      "id=0\nname=Root\ntype=0\nshares=1\nchildnodes=1\nid=1\nname=default\ntype=0\nshares=1\nchildnodes=NONE\n");
  for (const std::string& config : {std::string("GROUP_NAMES = bio\nGROUP_QUOTA_bio = 4\nGROUP_ACCEPT_SURPLUS = true"),
                                    "UPDRAFT_SHARE_TREE = " + tree.path()}) {
    pool.config = config;
    EXPECT_THAT(matches(), IsEmpty()) << config;
  }
}

TEST_F(BusyMachines, LoseNoJobToPreemption) {
  add_machine("a", 0);
  pool.add_jobs("bob", 1).add_record("ada", 50'000).config = "PREEMPTION_REQUIREMENTS = true";
  EXPECT_EQ(negotiate(pool).matches.size(), 1U);
  EXPECT_THAT(matches(), IsEmpty());
}

TEST(QuickRound, MatchesAsACycleDoesWhereNothingIsPreemptedOrLeftAlone) {
  std::size_t compared = 0;
  const auto terms = [](const negotiation::Match& match) {
    return std::tuple(match.submitter, match.request, match.candidate, match.weight, match.budget, match.also_starts);
  };
  for (std::uint64_t seed = 0; seed < seeds(60); ++seed) {
    PoolTexts pool = random_pool(seed);
    pool.config += "\nNEGOTIATOR_CONSIDER_PREEMPTION = false\n";
    with_cycle(pool, [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& cycle) {
      const negotiation::Decisions round = quick_round(inputs);
      if (round.left_to_cycle > 0) return;
      EXPECT_EQ(base::mapped(round.matches, terms), base::mapped(cycle.matches, terms)) << "seed " << seed;
      compared += round.matches.size();
    });
  }
  EXPECT_GT(compared, 100U);
}

}  // namespace
}  // namespace updraft::testing
