#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/simulate/one_machine.hpp"
#include "matchmaker/simulate/timeline.hpp"
#include "tests/support/command.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string swf_job(std::int64_t submitted, std::int64_t seconds, int cores, int user, int group) {
  return fmt::format("1 {} -1 {} {} -1 -1 -1 -1 -1 1 {} {} -1 -1 -1 -1 -1\n", submitted, seconds, cores, user, group);
}

/// 288 cores, a cycle every ten minutes, a half-life of a day, and jobs of two hours on average.
class LongRun : public ::testing::Test {
 protected:
  /// Jobs that fill this fraction of the pool for so many days. They come at once, or else evenly over those days.
  void add_jobs(int user, double fraction, std::int64_t first_day, std::int64_t days, bool at_once = true) {
    const auto count = static_cast<std::int64_t>(fraction * 288 * 12 * static_cast<double>(days));
    for (std::int64_t job = 0; job < count; ++job) {
      const double seconds = -7200 * std::log(static_cast<double>(1 + dice_.below(100'000)) / 100'000);
      trace_ +=
          swf_job(first_day * kDay + (at_once ? 0 : job * days * kDay / count), std::llround(seconds), 1, user, user);
    }
  }

  /// Each node is a name, its shares and its children's ids. The first is the root.
  std::string tree_of(const std::vector<std::tuple<std::string, int, std::string>>& nodes,
                      int compensation_factor = 5) {
    std::string text;
    for (int id = 0; const auto& [name, shares, children] : nodes)
      text += fmt::format("id={}\nname={}\ntype=0\nshares={}\nchildnodes={}\n", id++, name, shares, children);
    return fmt::format(
        "UPDRAFT_SHARE_TREE = {}\nUPDRAFT_SHARE_TREE_CONFIG = {}", folder_.write("tree", text),
        folder_.write("scheduler", fmt::format("halftime 24\ncompensation_factor {}", compensation_factor)));
  }

  std::string targets_of(const std::vector<std::string>& targets) {
    std::string text = "FSPOLICY DEDICATEDPS\nFSINTERVAL 24:00:00\nFSDECAY 0.5\nFSGROUPWEIGHT 1\n";
    for (int group = 0; const std::string& target : targets)
      text += fmt::format("GROUPCFG[{}] FSTARGET={}\n", ++group, target);
    return "UPDRAFT_MAUI_CONFIG = " + folder_.write("maui.cfg", text);
  }

  void run(const std::string& config) {
    base::Diagnostics warnings;
    const policy::Policy policy = policy::read_policy(config_of(config + "\nNEGOTIATOR_INTERVAL = 600"), warnings);
    const simulate::Trace trace = simulate::read_trace(folder_.write("trace", trace_), warnings);
    kernels::Workers workers(1);
    replayed_ = simulate::replay({trace, simulate::one_machine(288), policy, records, histories},
                                 {*kernels::make_cpu_backend(workers), workers});
    days_ = simulate::timeline_of(replayed_, policy, kDay).partitions.front();
  }

  /// In percent, for the users 1, 2 and so on. The first day is 1.
  void expect_shares(std::size_t day, const std::vector<double>& expected,
                     std::vector<double> simulate::Period::* of = &simulate::Period::delivered) const {
    const std::vector<double>& cores = days_.at(day - 1).*of;
    std::vector<double> shares(expected.size());
    for (std::size_t account = 0; account < cores.size(); ++account) {
      if (const std::size_t user = std::stoul(replayed_.accounts[account].user); user <= shares.size())
        shares[user - 1] = 100 * cores[account] / std::reduce(cores.begin(), cores.end());
    }
    EXPECT_THAT(shares, ::testing::Pointwise(::testing::DoubleNear(1), expected)) << "day " << day;
  }

  accounting::Records records;
  shares::UsageHistories histories;

 private:
  TempFolder folder_;
  Dice dice_{1};
  std::string trace_;
  simulate::Replayed replayed_;
  std::vector<simulate::Period> days_;
};

TEST_F(LongRun, MakesUpForPastUsageAndThenMeetsTheShares) {
  for (int user = 1; const double share : {0.5, 0.38, 0.27}) add_jobs(user++, share, 0, 10);
  histories["default"].accounts[{"1.1", "1", "", "1"}].decayed.weight = 1e8;
  histories["default"].accounts[{"2.2", "2", "", "2"}].decayed.weight = 1e6;
  run(tree_of({{"Root", 1, "1,2,3"}, {"1", 50, "NONE"}, {"2", 30, "NONE"}, {"3", 20, "NONE"}}));
  expect_shares(2, {31.6, 41.0, 27.3});
  expect_shares(5, {49.4, 30.4, 20.2});
  expect_shares(10, {50, 30, 20});
  expect_shares(2, {50, 30, 20}, &simulate::Period::target);
}

TEST_F(LongRun, KeepsWhatAMemberLeavesInItsGroup) {
  add_jobs(1, 0.44, 0, 10);
  add_jobs(1, 0.1, 11, 10, false);
  for (int user = 2; const double share : {0.36, 0.21, 0.21}) add_jobs(user++, share, 0, 21);
  run(tree_of({{"Root", 1, "1,2"},
               {"a", 60, "3,4"},
               {"b", 40, "5,6"},
               {"1", 3, "NONE"},
               {"2", 1, "NONE"},
               {"3", 1, "NONE"},
               {"4", 1, "NONE"}}));
  expect_shares(10, {45.0, 14.9, 20, 20});
  expect_shares(20, {10.1, 50, 20, 20});
}

TEST_F(LongRun, GivesGroupsAHalfAThirdAndAQuarter) {
  for (const int user : {1, 2}) add_jobs(user, 0.37, 0, 15);
  add_jobs(3, 0.34, 5, 10);
  add_jobs(4, 0.32, 10, 5);
  run(targets_of({"25", "25", "25", "25"}));
  expect_shares(5, {50, 50});
  expect_shares(10, {33.3, 33.3, 33.3});
  expect_shares(15, {25, 25, 25, 25});
}

TEST_F(LongRun, SettlesANewcomerAmongTenEquals) {
  for (int user = 2; user <= 10; ++user) add_jobs(user, 0.115, 0, 10);
  add_jobs(1, 0.16, 3, 7);
  run(tree_of({{"Root", 1, "1"}, {"default", 1, "NONE"}}, 2));
  expect_shares(10, {10, 10, 10});
}

TEST_F(LongRun, TakesTargetsAsProportions) {
  for (int user = 1; const double share : {0.6, 0.35, 0.18}) add_jobs(user++, share, 0, 6);
  run(targets_of({"30", "20", "10"}));
  expect_shares(5, {50, 33.3, 16.7});
  run(targets_of({"30+", "20", "10-"}));
  expect_shares(5, {58.3, 27.8, 13.9});
}

TEST_F(LongRun, DividesByTheRootOfHTCondorsFactors) {
  add_jobs(1, 0.72, 0, 8);
  add_jobs(2, 0.36, 0, 8);
  records = {{"1.1", {.factor = 1}}, {"2.2", {.factor = 4}}};
  run("");
  expect_shares(8, {66.7, 33.3});
  expect_shares(8, {66.7, 33.3}, &simulate::Period::target);
}

class Simulate : public ::testing::Test {
 protected:
  Finished run(std::string_view trace, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(),
                     {"simulate", "--trace", folder.write("trace", trace), "--config", folder.write("config", "")});
    return updraft(arguments);
  }

  TempFolder folder;
};

const std::string kThreeJobs = swf_job(100, 90, 4, 1, 1) + swf_job(110, 30, 2, 2, 1) + swf_job(120, 10, 5, 2, 2);

TEST_F(Simulate, AccountsForEveryJob) {
  const Json results = Json::parse(
      run(kThreeJobs, {"--cores", "4", "--json", "--config", folder.write("fast", "NEGOTIATOR_INTERVAL = 10")}).out);
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0]["config"], folder / "config");
  EXPECT_EQ(results[0]["jobs_completed"], 2);
  EXPECT_EQ(results[0]["jobs_never_fit"], 1);
  EXPECT_EQ(results[0]["core_seconds"], 420);
  EXPECT_EQ(results[0]["utilisation"], 420.0 / (4 * 150));
  EXPECT_EQ(results[0]["wait_p95"], 110);
  EXPECT_EQ(results[1]["wait_p95"], 80);
  EXPECT_EQ(results[1]["users"][1]["share"], 60.0 / 420);
}

TEST_F(Simulate, ShowsWhatQuickRoundsGainAtThePaceThatTheSiteHasSet) {
  const std::string trace = swf_job(0, 10, 1, 1, 1) + swf_job(0, 10, 1, 1, 1) + swf_job(0, 10, 1, 1, 1);
  const Finished finished = run(trace, {"--cores", "1", "--json", "--quick-rounds", "--config",
                                        folder.write("slow", "NEGOTIATOR_CYCLE_DELAY = 25"), "--config",
                                        folder.write("off", "UPDRAFT_QUICK_ROUNDS = false")});
  const Json results = Json::parse(finished.out);
  const std::array waits = {120, 24, 120, 60, 120};
  ASSERT_EQ(results.size(), waits.size());
  for (int trial = 0; const int wait : waits) {
    EXPECT_EQ(results[trial]["has_quick_rounds"], trial % 2 == 1);
    EXPECT_EQ(results[trial++]["wait_p95"], wait);
  }
  EXPECT_THAT(finished.err, HasSubstr("UPDRAFT_QUICK_ROUNDS is false"));
  EXPECT_THAT(run(trace, {"--cores", "1", "--quick-rounds"}).out, HasSubstr("config, quick rounds"));
}

TEST_F(Simulate, ReusesAYoungClaimForAJobOfTheSameSubmitterThatFits) {
  const auto longest_wait = [&](const std::string& second_job, const char* config) {
    const std::string trace = swf_job(0, 10, 2, 1, 1) + second_job;
    return Json::parse(
               run(trace, {"--cores", "3", "--json", "--reuse-claims", "--config", folder.write("site", config)})
                   .out)[1]["wait_p95"]
        .get<int>();
  };
  EXPECT_EQ(longest_wait(swf_job(5, 10, 1, 1, 1), ""), 5);
  EXPECT_EQ(longest_wait(swf_job(5, 10, 1, 1, 1), "CLAIM_WORKLIFE = -1"), 5);
  EXPECT_EQ(longest_wait(swf_job(5, 10, 1, 1, 1), "STARTD.CLAIM_WORKLIFE = 9"), 55);
  EXPECT_EQ(longest_wait(swf_job(5, 10, 1, 1, 1), "CLAIM_WORKLIFE = 0"), 55);
  EXPECT_EQ(longest_wait(swf_job(5, 10, 1, 2, 2), ""), 55);
  EXPECT_EQ(longest_wait(swf_job(5, 10, 3, 1, 1), ""), 55);
  EXPECT_EQ(longest_wait(swf_job(11, 10, 1, 1, 1), ""), 49);
}

TEST_F(Simulate, UnderQuickRoundsAWeeksSharesStayAndWideJobsLoseNothing) {
  PoolTexts pool;
  pool.add_slots(2,
                 "PartitionableSlot = true; Cpus = 8; TotalSlotCpus = 8; Memory = 99999; "
                 "Requirements = TARGET.RequestCpus <= Cpus");
  Dice dice(1);
  std::string trace;
  for (int job = 0; job < 800; ++job) {
    const int cores = job % 5 == 4 ? 4 : 1;
    trace += swf_job(0, 60 + static_cast<std::int64_t>(dice.below(15'000)), cores, cores, cores);
  }
  const Json results =
      Json::parse(run(trace, {"--slots", folder.write("slots", pool.slots), "--json", "--quick-rounds"}).out);
  const auto share_of_wide_jobs = [&](int trial) {
    const Json users = results[trial]["users"];
    return users[users[0]["name"] == "4" ? 0 : 1]["contended_share"].get<double>();
  };
  EXPECT_GT(results[0]["seconds"].get<int>(), 7 * kDay);
  EXPECT_GT(share_of_wide_jobs(0), 0.3);
  EXPECT_NEAR(share_of_wide_jobs(1), share_of_wide_jobs(0), 0.02);
}

TEST_F(Simulate, TellsTheSharesWhileSeveralWait) {
  const std::string trace = swf_job(0, 60, 1, 1, 1) + swf_job(0, 60, 1, 1, 1) + swf_job(0, 600, 1, 2, 2);
  const Json users = Json::parse(run(trace + trace, {"--cores", "1", "--json"}).out)[0]["users"];
  EXPECT_EQ(users[0]["share"], 1200.0 / 1440);
  EXPECT_NE(users[0]["contended_share"], users[0]["share"]);
  EXPECT_DOUBLE_EQ(users[0]["contended_share"].get<double>() + users[1]["contended_share"].get<double>(), 1);
}

TEST_F(Simulate, ReadsATraceAsItIsSaved) {
  std::string saved = "\xEF\xBB\xBFOur jobs\r\n; Version: 2\r\n\r\n";
  for (const char c : kThreeJobs) saved += c == ' ' ? "," : c == '\n' ? "\r\n,,,\r\n" : std::string(1, c);
  EXPECT_EQ(run(saved, {"--cores", "4"}).out, run(kThreeJobs, {"--cores", "4"}).out);
  EXPECT_THAT(run(kThreeJobs + "4 130 -1 20", {"--cores", "4"}).err,
              HasSubstr("trace:4: error: this job has 4 fields"));
  EXPECT_THAT(run("; Only a header", {"--cores", "4"}).err, HasSubstr("no jobs"));
  EXPECT_EQ(run(kThreeJobs, {"--cores", "4", "--report", folder / "trace"}).status, 2);
  EXPECT_EQ(content_of(folder / "trace"), kThreeJobs);
}

TEST_F(Simulate, ReplaysAHistoryOnEmptiedSlots) {
  PoolTexts pool;
  pool.add_slots(1, "PartitionableSlot = true; Cpus = 0; TotalSlotCpus = 4; Memory = 0; TotalSlotMemory = 2048")
      .add_slots(1, R"(DynamicSlot = true; Cpus = 4; State = "Claimed"; RemoteUser = "zed")")
      .add_slots(1, R"(State = "Claimed"; RemoteUser = "zed"; Requirements = time() >= 7200)");
  const std::string finished = "JobStatus = 4; QDate = 0; RemoteWallClockTime = 600.0; ";
  pool.add_jobs("ada", 4, finished + R"(Owner = "<b>ada"; RequestMemory = 1000)")
      .add_jobs("bo", 1, finished + R"(Owner = "bo"; Requirements = PartitionableSlot =!= true)")
      .add_jobs("bo", 1, finished + "JobUniverse = 7");
  const Json result = Json::parse(
      run(pool.jobs, {"--slots", folder.write("slots", pool.slots), "--json", "--report", folder / "page"}).out)[0];
  EXPECT_EQ(result["cores"], 5);
  EXPECT_EQ(result["jobs_completed"], 5);
  EXPECT_EQ(result["jobs_skipped"], 1);
  EXPECT_EQ(result["users"][0]["wait_p95"], 600);
  EXPECT_GE(result["users"][1]["wait_median"].get<int>(), 7200);
  EXPECT_THAT(content_of(folder / "page"), ::testing::AllOf(HasSubstr("&#60;b&#62;ada"), Not(HasSubstr("<b>")),
                                                            Not(HasSubstr("nan")), Not(HasSubstr("//"))));
}

}  // namespace
}  // namespace updraft::testing
