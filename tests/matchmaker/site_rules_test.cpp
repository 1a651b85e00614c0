// Knobs beyond fair share. Where HTCondor can answer, these are its answers.
#include <gmock/gmock.h>

#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using Weights = std::map<std::string, double>;
using Reasons = std::map<std::string, std::size_t>;

constexpr std::string_view kPartitionable = "Cpus = 8; Memory = 8000; PartitionableSlot = true";

TEST(SiteRules, ConstrainJobsAndSubmitters) {
  PoolTexts pool{.config = "NEGOTIATOR_JOB_CONSTRAINT = Size < 5\nNEGOTIATOR_SUBMITTER_CONSTRAINT = Banned =!= true",
                 .submitters = "Name = \"bo@example.org\"\nBanned = true\n\nName = \"ada@example.org\"\n"};
  pool.add_slots(9).add_jobs("ada", 2, "Size = 1").add_jobs("ada", 3, "Size = 9").add_jobs("bo", 4, "Size = 1");
  Outcome outcome = negotiate(pool);
  EXPECT_EQ(outcome.weights, (Weights{{"ada", 2}}));
  EXPECT_EQ(outcome.idle["ada"], (Reasons{{"left out by NEGOTIATOR_JOB_CONSTRAINT", 3}}));
  EXPECT_EQ(outcome.idle["bo"], (Reasons{{"left out by NEGOTIATOR_SUBMITTER_CONSTRAINT", 4}}));
}

TEST(SiteRules, LeaveOutASubmitterThatAsksToBeSkippedBeforeSharing) {
  PoolTexts pool{.submitters = "Name = \"bo@example.org\"\nSkipMatchmaking = true\n"};
  Outcome outcome = negotiate(pool.add_slots(4).add_jobs("ada", 9).add_jobs("bo", 9));
  EXPECT_EQ(outcome.weights, (Weights{{"ada", 4}}));
  EXPECT_EQ(outcome.idle["bo"], (Reasons{{"left out by SkipMatchmaking", 9}}));
}

TEST(SiteRules, ForceTheNegotiatorsSlotWeight) {
  PoolTexts pool{.config = "SLOT_WEIGHT = Cpus + 9 * GPUs\n"};
  pool.add_slots(4, "SlotWeight = Cpus; GPUs = 1").add_jobs("bo", 4).add_record("bo", 500, "Ceiling = 20");
  EXPECT_EQ(negotiate(pool).matches.size(), 4U);
  pool.config += "FORCE_NEGOTIATOR_SLOT_WEIGHT = true";
  EXPECT_EQ(negotiate(pool).matches.size(), 2U);
}

TEST(SiteRules, ShowAHoldersFloorToThePreemptionPolicy) {
  for (const int floor : {0, 3}) {
    PoolTexts pool{.config = "PREEMPTION_REQUIREMENTS = RemoteUserResourcesInUse > RemoteUserFloor"};
    pool.add_slots(4, kHeldByZed).add_jobs("ada", 2).add_record("ada", 500);
    pool.add_record("zed", 90000, "Floor = " + std::to_string(floor));
    EXPECT_EQ(negotiate(pool).matches.size(), floor == 0 ? 2U : 1U);
  }
}

TEST(SiteRules, CandidateNoPartitionableSlotThatItsScheddWithholds) {
  const std::string claimed = std::string(kPartitionable) + R"(; State = "Claimed"; )";
  PoolTexts pool;
  pool.add_slots(1, claimed + "WantMatching = false").add_slots(1, claimed + R"(WorkingCM = "other")");
  EXPECT_THAT(negotiate(pool.add_slots(1, claimed).add_jobs("ada", 30)).matches,
              ElementsAre(Field(&Match::slot, "s0002")));
}

TEST(SiteRules, RoundDiskToTheSlotsOwnQuantum) {
  PoolTexts pool;
  pool.add_slots(1, std::string(kPartitionable) + "; Disk = 12288; DiskQuantum = 4096")
      .add_jobs("ada", 8, "RequestDisk = 10");
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::also_starts, 2)));
}

TEST(SiteRules, CountPendingPreemptionsAgainstACeiling) {
  PoolTexts pool{.config = "PREEMPTION_REQUIREMENTS = true"};
  pool.add_slots(2, std::string(kHeldByZed) + R"(; State = "Preempting"; PreemptingUser = "ada@example.org")")
      .add_slots(4, kHeldByZed);
  pool.add_jobs("ada", 9).add_record("ada", 500, "Ceiling = 3").add_record("zed", 90000);
  EXPECT_EQ(negotiate(pool).weights, (Weights{{"ada", 1}}));
}

TEST(SiteRules, LookUpUserMaps) {
  PoolTexts pool{.config =
                     "NEGOTIATOR_CLASSAD_USER_MAP_NAMES = homes\nCLASSAD_USER_MAPDATA_homes @=end\n* ada north\n"
                     "* /^b(.)$/ s\\1uth\n@end\n"
                     R"(NEGOTIATOR_PRE_JOB_RANK = userMap("homes", TARGET.Owner) =?= Site)"};
  pool.add_slots(1, R"(Site = "west")").add_slots(1, R"(Site = "south")").add_slots(1, R"(Site = "north")");
  pool.add_jobs("ada", 1, R"(Owner = "ada")").add_jobs("bo", 1, R"(Owner = "bo")");
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::slot, "s0002"), Field(&Match::slot, "s0001")));
}

TEST(SiteRules, ServeOneSubmittersSchedds) {
  PoolTexts pool;
  pool.add_slots(2)
      .add_jobs("ada", 4, R"(GlobalJobId = "east#1#1")")
      .add_jobs("ada", 4, R"(GlobalJobId = "west#2#1"; JobPrio = 9)");
  pool.config = "USE_GLOBAL_JOB_PRIOS = true";
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::job, "2.0"), Field(&Match::job, "2.1")));
  pool.config.clear();
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::job, "1.0"), Field(&Match::job, "1.1")));
}

TEST(SiteRules, FillOneSlotAtATimeWhenDepthFirst) {
  PoolTexts pool;
  pool.add_slots(5, kPartitionable).add_jobs("ada", 10, "RequestMemory = 512");
  EXPECT_EQ(negotiate(pool).matches.size(), 5U);
  pool.config = "NEGOTIATOR_DEPTH_FIRST = true";
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::also_starts, 7), Field(&Match::also_starts, 1)));
}

TEST(SiteRules, StartMoreJobsOnAMatchesLeftovers) {
  PoolTexts pool;
  pool.add_slots(1, kPartitionable).add_jobs("ada", 10, "RequestMemory = 1500; Requirements = Memory >= RequestMemory");
  Outcome outcome = negotiate(pool);
  EXPECT_THAT(outcome.matches, ElementsAre(Field(&Match::also_starts, 4)));
  EXPECT_EQ(outcome.idle["ada"].begin()->second, 5U);
  outcome = negotiate(PoolTexts(pool).add_record("ada", 500, "Ceiling = 3"));
  EXPECT_THAT(outcome.matches, ElementsAre(Field(&Match::also_starts, 2)));
  EXPECT_EQ(outcome.idle["ada"], (Reasons{{"ceiling reached", 7}}));
  pool.config = "SCHEDD.CLAIM_PARTITIONABLE_LEFTOVERS = false";
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::also_starts, 0)));
}

TEST(SiteRules, ChargeACarvedSlotItsWeightEvenWithoutSlotWeights) {
  PoolTexts pool{.config = "NEGOTIATOR_USE_SLOT_WEIGHTS = false"};
  pool.add_slots(1, R"(Cpus = 8; SlotWeight = Cpus; MachineResources = "Cpus"; ConsumptionCpus = TARGET.RequestCpus;
                       PartitionableSlot = true)");
  EXPECT_EQ(negotiate(pool.add_jobs("ada", 1, "RequestCpus = 4")).weights, (Weights{{"ada", 4}}));
}

TEST(SiteRules, SplitRequestsForCarvedSlotsByWhatSlotsNotOnCandidateRead) {
  PoolTexts pool{.config = "NEGOTIATOR_CONSIDER_PREEMPTION = false"};
  pool.add_slots(2, R"(Cpus = 8; MachineResources = "Cpus"; ConsumptionCpus = 1; PartitionableSlot = true)")
      .add_jobs("ada", 2);
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::slot, "s0000"), Field(&Match::slot, "s0001")));
  pool.add_slots(1, std::string(kHeldByZed) + "; Requirements = TARGET.ProcId == 0");
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(Field(&Match::slot, "s0000"), Field(&Match::slot, "s0000")));
}

TEST(SiteRules, CountAPreemptedJobsLimitsAgainForAJobThatHasNone) {
  PoolTexts pool{.config = "LIC_LIMIT = 2\nPREEMPTION_REQUIREMENTS = true"};
  pool.add_slots(1, std::string(kHeldByZed) + R"(; ConcurrencyLimits = "lic")").add_slots(3);
  pool.add_jobs("ada", 1, R"(Requirements = State == "Claimed")").add_jobs("ada", 1, R"(ConcurrencyLimits = "lic")");
  EXPECT_EQ(negotiate(pool).idle["ada"], (Reasons{{"concurrency limit lic reached", 1}}));
}

TEST(SiteRules, KnowTheOldNameOfThePoolSizeConstraint) {
  PoolTexts pool{.config = "GROUP_DYNAMIC_MACH_CONSTRAINT = Counts\nGROUP_NAMES = g\nGROUP_QUOTA_DYNAMIC_g = 0.5"};
  EXPECT_EQ(negotiate(pool.add_slots(4, "Counts = true").add_slots(8).add_jobs("g.ada", 20)).matches.size(), 2U);
}

TEST(SiteRules, SeeLittleOfClaimedSlotsForThePoolSizeWithoutPreemption) {
  const auto matches = [](const std::string& claimed_requirements) {
    PoolTexts pool{.config =
                       "NEGOTIATOR_CONSIDER_PREEMPTION = false\nNEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT = Counts\n"
                       "GROUP_NAMES = g\nGROUP_QUOTA_DYNAMIC_g = 0.5"};
    pool.add_slots(8, "Counts = true")
        .add_slots(4, std::string(kHeldByZed) + "; Counts = true; Requirements = " + claimed_requirements);
    return negotiate(pool.add_jobs("g.ada", 20)).matches.size();
  };
  EXPECT_EQ(matches("true"), 4U);
  EXPECT_EQ(matches("MY.Counts"), 6U);
}

}  // namespace
}  // namespace updraft::testing
