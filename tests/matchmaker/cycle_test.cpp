// Single rules of a cycle, and the reasons that it gives.
#include <gmock/gmock.h>

#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::ElementsAre;
using Weights = std::map<std::string, double>;
using Reasons = std::map<std::string, std::size_t>;

TEST(Cycle, SharesInInverseProportionToPriority) {
  const Outcome outcome = negotiate(
      PoolTexts().add_slots(12).add_jobs("ada", 20).add_jobs("bo", 20).add_record("ada", 1000).add_record("bo", 2000));
  EXPECT_EQ(outcome.weights, (Weights{{"ada", 8}, {"bo", 4}}));
  EXPECT_EQ(outcome.idle.at("bo"), (Reasons{{"submitter limit exceeded", 16}}));
}

TEST(Cycle, KeepsTheCaseOfSubmittersAndIgnoresThatOfGroups) {
  PoolTexts pool{.config = "GROUP_NAMES = Physics\nGROUP_QUOTA_PHYSICS = 4"};
  Outcome outcome = negotiate(pool.add_slots(10).add_jobs("physics.ada", 9).add_jobs("PHYSICS.ada", 9));
  EXPECT_EQ(outcome.weights, (Weights{{"PHYSICS.ada", 2}, {"physics.ada", 2}}));
  EXPECT_EQ(outcome.idle["physics.ada"], (Reasons{{"group quota Physics reached", 7}}));
}

TEST(Cycle, KeepsTheDomainOfEachSchedd) {
  PoolTexts pool{.config = "UID_DOMAIN = pool.org"};
  pool.add_slots(9)
      .add_jobs("ada", 9, R"(User = "ada@east.org")")
      .add_jobs("ada", 9, R"(User = "ada@west.org")")
      .add_jobs("ada", 9, "User = undefined");
  EXPECT_EQ(negotiate(pool).weights, (Weights{{"ada@east.org", 3}, {"ada@pool.org", 3}, {"ada@west.org", 3}}));
}

TEST(Cycle, MatchesOnlyIdleJobsOfTheUniversesThatANegotiatorServes) {
  PoolTexts pool;
  for (const char* other :
       {"JobUniverse = 7", "JobUniverse = 9", "JobUniverse = 11", "JobUniverse = 12", "JobStatus = 5", "JobStatus = 2"})
    pool.add_jobs("bo", 1, other);
  const Outcome outcome =
      negotiate(pool.add_jobs("ada", 1, "JobUniverse = 5").add_jobs("ada", 1, "JobUniverse = 10").add_slots(9));
  EXPECT_EQ(outcome.weights, (Weights{{"ada", 2}}));
  EXPECT_TRUE(outcome.idle.empty());
}

TEST(Cycle, FindsTheOneSlotInManyThatWouldTakeAnUnreachedJob) {
  PoolTexts pool;
  pool.add_slots(1500).add_jobs("ada", 1).add_record("ada", 500, "Ceiling = 1");
  for (const char* slot : {"s0003", "s0004", "s1499", "none"})
    pool.add_jobs("ada", 1, std::string("Requirements = Name == \"") + slot + '"');
  EXPECT_EQ(negotiate(pool).idle["ada"], (Reasons{{"ceiling reached", 3}, {"no match found", 1}}));
}

TEST(Cycle, CutsAPartitionableSlotToTheGroupsQuota) {
  PoolTexts pool{.config = "GROUP_NAMES = physics\nGROUP_QUOTA_physics = 3"};
  const Outcome outcome = negotiate(pool.add_slots(1, "Cpus = 8; PartitionableSlot = true").add_jobs("physics.ada", 9));
  ASSERT_EQ(outcome.matches.size(), 1U);
  EXPECT_EQ(outcome.matches[0].cores, 3);
  EXPECT_EQ(outcome.matches[0].also_starts, 2U);
}

TEST(Cycle, TakesASlotsNegotiatorRequirementsForItsRequirements) {
  PoolTexts pool;
  pool.add_slots(1, "NegotiatorRequirements = false")
      .add_slots(1, "Requirements = false; NegotiatorRequirements = true");
  const Outcome outcome = negotiate(pool.add_slots(1).add_jobs("ada", 3));
  EXPECT_THAT(outcome.matches, ::testing::UnorderedElementsAre(::testing::Field(&Match::slot, "s0001"),
                                                               ::testing::Field(&Match::slot, "s0002")));
}

TEST(Cycle, ShowsJobsTheMatchExpressions) {
  PoolTexts pool{.config = "NEGOTIATOR_MATCH_EXPRS = Twice\nTwice = 2 * Cpus"};
  pool.add_slots(2).add_slots(1, "Cpus = 2").add_jobs("ada", 3, "Requirements = NegotiatorMatchExprTwice == 4");
  EXPECT_THAT(negotiate(pool).matches, ElementsAre(::testing::Field(&Match::slot, "s0002")));
}

TEST(Cycle, NeverPassesACeiling) {
  Outcome outcome =
      negotiate(PoolTexts().add_slots(3, "Cpus = 4").add_jobs("ada", 3).add_record("ada", 500, "Ceiling = 10"));
  EXPECT_EQ(outcome.weights["ada"], 8);
  EXPECT_EQ(outcome.idle["ada"], (Reasons{{"ceiling reached", 1}}));
}

TEST(Cycle, MatchesPartOfAPartitionableSlotUnderASmallCeiling) {
  PoolTexts pool;
  pool.add_slots(2, "Cpus = 16; PartitionableSlot = true")
      .add_jobs("ada", 1, "RequestCpus = 4")
      .add_jobs("ada", 2, "RequestCpus = 2");
  Outcome outcome = negotiate(pool.add_record("ada", 500, "Ceiling = 3"));
  EXPECT_THAT(outcome.matches, ElementsAre(Match{"ada", "s0000", "", 3, 3, 0, "2.0"}));
  EXPECT_EQ(outcome.idle["ada"], (Reasons{{"ceiling reached", 2}}));
}

TEST(Cycle, GivesEachIdleJobItsReason) {
  PoolTexts pool{.config = "MATLAB_LIMIT = 1"};
  pool.add_slots(3).add_slots(1, R"(Gpu = true; State = "Claimed"; RemoteUser = "bo@example.org")");
  pool.add_jobs("ada", 3, R"(ConcurrencyLimits = "Matlab")")
      .add_jobs("ada", 4, "RequestCpus = 2")
      .add_jobs("ada", 5, "Requirements = Gpu");
  EXPECT_EQ(negotiate(pool).idle["ada"], (Reasons{{"concurrency limit matlab reached", 2},
                                                  {"no match found", 4},
                                                  {"PREEMPTION_REQUIREMENTS == False", 5}}));
}

TEST(Cycle, TellsFairShareFromNoMatchForJobsThatHadNoTurn) {
  PoolTexts pool;
  pool.add_slots(1, "Cpus = 2")
      .add_slots(6, R"(Cpus = 2; State = "Claimed"; RemoteUser = "ada@example.org"; Requirements = false)");
  pool.add_jobs("ada", 2).add_jobs("ada", 3, "RequestCpus = 64").add_record("ada", 500, "Ceiling = 12");
  EXPECT_EQ(negotiate(pool).idle["ada"], (Reasons{{"ceiling reached", 2}, {"no match found", 3}}));
}

TEST(Cycle, RejectsAllJobsOfAPoolWithoutSlots) {
  EXPECT_EQ(negotiate(PoolTexts().add_jobs("ada", 2)).idle["ada"], (Reasons{{"no match found", 2}}));
  EXPECT_TRUE(negotiate(PoolTexts().add_slots(2)).matches.empty());
}

TEST(Cycle, CountsNoSlotThatFailsTheConstraint) {
  PoolTexts pool{.config = "LEAST = 2\nNEGOTIATOR_SLOT_CONSTRAINT = Cpus < \\\n $(LEAST)"};
  pool.add_slots(2)
      .add_slots(1, R"(Cpus = 50; State = "Claimed"; RemoteUser = "ada@example.org")")
      .add_slots(1, "Cpus = 2");
  EXPECT_EQ(negotiate(pool.add_jobs("ada", 5).add_jobs("bo", 5)).weights, (Weights{{"ada", 1}, {"bo", 1}}));
}

TEST(Cycle, SeesABranchThatOnlyTheNegotiatorsAttributesOpen) {
  PoolTexts pool;
  pool.add_slots(2, "Requirements = isUndefined(SubmitterUserPrio) || TARGET.Wanted")
      .add_jobs("ada", 1, "Wanted = false")
      .add_jobs("ada", 1, "Wanted = true");
  EXPECT_EQ(negotiate(pool).weights["ada"], 1);
}

TEST(Cycle, LeavesOutASlotForAMalformedExpressionOnlyIfItIsUsed) {
  EXPECT_EQ(negotiate(PoolTexts().add_slots(1, "Note = (").add_jobs("ada", 1)).matches.size(), 1U);
  EXPECT_TRUE(
      negotiate(PoolTexts().add_slots(1, "Note = (; Requirements = Note =!= 1").add_jobs("ada", 1)).matches.empty());
}

}  // namespace
}  // namespace updraft::testing
