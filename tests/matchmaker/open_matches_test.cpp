// Usage that the slot ads do not show yet.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "matchmaker/daemon/cycle/open_matches.hpp"
#include "matchmaker/daemon/cycle/unseen_usage.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"
#include "tests/support/site.hpp"

namespace updraft::daemon {
namespace {

using std::chrono::seconds;
using ::testing::ElementsAre;
using testing::site_of;

TEST(UnseenUsage, CountsUntilTheAdsShowItOrItsTimeIsUp) {
  const UnseenUsage::Time start;
  UnseenUsage unseen;
  unseen.expect("ada", {3, 3}, start + seconds(20));
  unseen.expect("bo", {2, 2}, start + seconds(20));
  const auto usage_with = [&](double of_ada, seconds after) {
    pool::Pool pool;
    pool.usage["ada"] = {of_ada, of_ada};
    unseen.add_to(pool, start + after);
    return std::array{pool.usage["ada"].weight, pool.usage["bo"].weight};
  };
  EXPECT_THAT(usage_with(1, seconds(1)), ElementsAre(3, 2));
  EXPECT_THAT(usage_with(3, seconds(2)), ElementsAre(3, 2));
  EXPECT_THAT(usage_with(1, seconds(3)), ElementsAre(1, 2));
  EXPECT_THAT(usage_with(1, seconds(20)), ElementsAre(1, 0));
}

/// One match to ada of a machine with 8 free cores, where she runs two jobs already.
class OpenMatch : public ::testing::Test {
 protected:
  static testing::PoolTexts machine_with(const std::vector<int>& running) {
    testing::PoolTexts pool;
    pool.add_slots(1, R"(Name = "slot1@a"; Cpus = 8; Memory = 65536; PartitionableSlot = true)");
    for (const int number : running) {
      pool.add_slots(1,
                     fmt::format(R"(Name = "slot1_{}@a"; State = "Claimed"; RemoteUser = "ada@example.org")", number));
    }
    return pool;
  }

  void match(int jobs, std::string_view record) {
    testing::with_cycle(machine_with({1, 2}).add_jobs("ada", jobs).add_record("ada", 500, record),
                        [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& decisions) {
                          ASSERT_EQ(decisions.matches.size(), 1U);
                          open.add(inputs, decisions.rejections, {{{decisions.matches[0], "id"}}}, start);
                        });
  }

  double usage_after(int elapsed, const std::vector<int>& running, const std::set<std::string>& unused = {}) {
    const ads::AdList slots = testing::read_text(machine_with(running).slots);
    pool::Pool pool = pool::survey_pool(slots, site->policy, classad::Epoch{0});
    open.settle(pool, unused, start + seconds(elapsed));
    return pool.usage["ada@example.org"].weight;
  }

  const std::shared_ptr<const Site> site = site_of("");
  const OpenMatches::Time start{seconds(1000)};
  OpenMatches open;
};

TEST_F(OpenMatch, CountsNoLongerOnceItsClaimIdIsUsedThoughOtherJobsHaveEnded) {
  match(3, "");
  EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 5);
  EXPECT_EQ(usage_after(2, {3, 4, 5}), 3);
  EXPECT_THAT(open.claim_ids(start), ::testing::IsEmpty());
}

TEST_F(OpenMatch, UnderACeilingCountsForWhatMayYetStart) {
  match(3, "Ceiling = 8");
  EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 8);
  EXPECT_EQ(usage_after(2, {2, 3}), 7);
  EXPECT_EQ(usage_after(4, {2, 3, 4, 5}), 7);
  EXPECT_TRUE(open.any_leaves_room());
  EXPECT_EQ(usage_after(6, {2, 3, 4, 5}), 4);
  EXPECT_FALSE(open.any_leaves_room());
}

TEST_F(OpenMatch, LeavesRoomIfItsJobsDoNotFillAMachineThatOthersWaitFor) {
  const auto leaves_room = [&](int of_ada, int of_bob) {
    OpenMatches made;
    testing::with_cycle(machine_with({}).add_jobs("ada", of_ada).add_jobs("bob", of_bob),
                        [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& decisions) {
                          made.add(inputs, decisions.rejections, {{{decisions.matches.at(0), "id"}}}, start);
                        });
    return made.any_leaves_room();
  };
  EXPECT_TRUE(leaves_room(3, 5));
  EXPECT_FALSE(leaves_room(8, 5));
  EXPECT_FALSE(leaves_room(3, 0));
}

TEST_F(OpenMatch, LeavesRoomForAUserWhoseCeilingIsBelowTheWholeMachine) {
  testing::PoolTexts pool = machine_with({}).add_jobs("ada", 9).add_jobs("bob", 9);
  pool.add_record("ada", 500, "Ceiling = 3").add_record("bob", 900, "Ceiling = 5");
  testing::with_cycle(pool, [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& made) {
    EXPECT_EQ(made.rejections.at(1).refusal.cause, negotiation::Cause::kSubmitterLimit);
    open.add(inputs, made.rejections, {{{made.matches.at(0), "id"}}}, start);
  });
  EXPECT_TRUE(open.any_leaves_room());
}

TEST_F(OpenMatch, LapsesIfTheScheddNeverUsesIt) {
  match(3, "Ceiling = 5");
  EXPECT_EQ(usage_after(19, {1, 2}, {"id"}), 5);
  EXPECT_THAT(open.claim_ids(start + seconds(19)), ElementsAre("id"));
  EXPECT_EQ(usage_after(20, {1, 2}), 2);
}

}  // namespace
}  // namespace updraft::daemon
