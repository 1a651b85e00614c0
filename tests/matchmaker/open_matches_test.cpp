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
  unseen.expect({{"ada", {3, 3}}, {"bo", {2, 2}}}, {}, start + seconds(20));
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

TEST(UnseenUsage, TakesNoNewJobForOneOfThoseThatAreMissing) {
  const UnseenUsage::Time start;
  UnseenUsage unseen;
  unseen.expect({{"ada", {100, 100}}}, {{"licence", 4}}, start + seconds(300));
  unseen.note_match("ada", 10, {{"licence", 1}});
  pool::Pool pool;
  pool.usage["ada"] = {40, 40};
  pool.concurrency["licence"] = 1;
  unseen.add_to(pool, start);
  EXPECT_EQ(pool.usage["ada"].weight, 110);
  EXPECT_EQ(pool.concurrency["licence"], 5);

  // However many short jobs come and go, no more than those 70 are missing.
  unseen.note_match("ada", 500, {});
  pool.usage["ada"] = {40, 40};
  unseen.add_to(pool, start);
  EXPECT_EQ(pool.usage["ada"].weight, 110);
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
                          open.add(inputs, {{{decisions.matches[0], "id#secret"}}}, start);
                        });
  }

  double usage_after(int elapsed, const std::vector<int>& running, const std::set<std::string>& unused = {}) {
    const ads::AdList slots = testing::read_text(machine_with(running).slots);
    pool::Pool pool = pool::survey_pool(slots, site->policy, classad::Epoch{0});
    open.let_lapse(start + seconds(elapsed));
    open.settle(pool, unused, start + seconds(elapsed));
    return pool.usage["ada@example.org"].weight;
  }

  const std::shared_ptr<const Site> site = site_of("");
  const OpenMatches::Time start = cedar::Clock::now();
  const testing::TempFolder folder;
  OpenMatches open{folder / "matches"};
};

TEST_F(OpenMatch, CountsNoLongerOnceItsClaimIdIsUsedThoughOtherJobsHaveEnded) {
  match(3, "");
  EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 5);
  EXPECT_EQ(usage_after(2, {3, 4, 5}), 3);
  EXPECT_THAT(open.claim_ids(), ::testing::IsEmpty());
  EXPECT_TRUE(open.is_given("id#secret"));
}

TEST_F(OpenMatch, UnderACeilingCountsForWhatMayYetStart) {
  match(3, "Ceiling = 8");
  EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 8);
  EXPECT_EQ(usage_after(2, {2, 3}), 7);
  EXPECT_EQ(usage_after(4, {2, 3, 4, 5}), 7);
  EXPECT_FALSE(open.may_have_closed(start + seconds(5)));
  EXPECT_TRUE(open.may_have_closed(start + seconds(6)));
  EXPECT_EQ(usage_after(6, {2, 3, 4, 5}), 4);
  EXPECT_FALSE(open.may_have_closed(start + seconds(99)));
}

TEST_F(OpenMatch, OutlivesTheDaemonWithoutItsSecret) {
  match(3, "Ceiling = 8");
  EXPECT_THAT(testing::content_of(folder / "matches"), ::testing::Not(::testing::HasSubstr("secret")));
  open = OpenMatches(folder / "matches");
  EXPECT_TRUE(open.is_given("id#secret"));
  EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 8);
  EXPECT_EQ(usage_after(2, {2, 3}), 7);
}

TEST_F(OpenMatch, NeedsNoFileThatCanBeReadOrWritten) {
  for (const std::string& path : {folder.write("torn", R"({"open": [{)"), folder / "gone/matches"}) {
    open = OpenMatches(path);
    match(3, "Ceiling = 8");
    EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 8);
  }
}

TEST_F(OpenMatch, LapsesIfTheScheddNeverUsesIt) {
  match(3, "Ceiling = 5");
  EXPECT_EQ(usage_after(19, {1, 2}, {"id"}), 5);
  EXPECT_THAT(open.claim_ids(), ElementsAre("id"));
  EXPECT_EQ(usage_after(20, {1, 2}), 2);
  EXPECT_FALSE(open.is_given("id#secret"));
}

}  // namespace
}  // namespace updraft::daemon
