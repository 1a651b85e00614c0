#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Runs a command on a pool's files. Only those that are not empty are given.
Finished on_pool(const std::string& command, const PoolTexts& pool, std::vector<std::string> arguments = {}) {
  const TempFile slots(pool.slots);
  const TempFile jobs(pool.jobs);
  const TempFile config(pool.config);
  const TempFile userprio(pool.userprio);
  arguments.insert(arguments.begin(), {command, "--slots", slots.path(), "--jobs", jobs.path()});
  if (!pool.config.empty()) arguments.insert(arguments.end(), {"--config", config.path()});
  if (!pool.userprio.empty()) arguments.insert(arguments.end(), {"--userprio", userprio.path()});
  return updraft(arguments);
}

std::multiset<std::tuple<std::string, std::string, double>> pairs_in(const std::string& text) {
  std::multiset<std::tuple<std::string, std::string, double>> pairs;
  std::istringstream lines(text);
  for (std::tuple<std::string, std::string, double> pair; lines >> get<0>(pair) >> get<1>(pair) >> get<2>(pair);)
    pairs.insert(pair);
  return pairs;
}

TEST(MatchCommand, ListsThePairsThatHTCondorMatches) {
  const auto expected = pairs_in(content_of("tests/data/match/expected.txt"));
  ASSERT_GT(expected.size(), 500U);
  EXPECT_EQ(
      pairs_in(updraft({"match", "--slots", "tests/data/match/slots.ads", "--jobs", "tests/data/match/jobs.ads"}).out),
      expected);
}

TEST(MatchCommand, PutsTheBestSlotFirstAndBreaksTiesByName) {
  PoolTexts pool;
  pool.add_slots(2, "Speed = 1")
      .add_slots(1, "Speed = 2.5")
      .add_jobs("ada", 1, "Rank = Speed; JobStatus = 5")
      .add_jobs("bo", 1, "Rank = 4");
  EXPECT_EQ(on_pool("match", pool, {"--top", "2"}).out, "1.0 s0002 2.5\n1.0 s0000 1\n2.0 s0000 4\n2.0 s0001 4\n");
  const Json output = Json::parse(on_pool("match", pool, {"--top", "1", "--json"}).out);
  EXPECT_EQ(
      output["pairs"],
      Json::parse(R"([{"job": "1.0", "slot": "s0002", "rank": 2.5}, {"job": "2.0", "slot": "s0000", "rank": 4}])"));
  EXPECT_EQ(Json::parse(on_pool("match", {}, {"--json"}).out)["pairs"], Json::parse("[]"));
}

TEST(MatchCommand, TakesTheTimeFromTheAdsUnlessItIsGiven) {
  PoolTexts pool;
  pool.add_slots(1, "MyCurrentTime = 100").add_jobs("ada", 1, "ServerTime = 120; Rank = time()");
  EXPECT_EQ(on_pool("match", pool).out, "1.0 s0000 120\n");
  EXPECT_EQ(on_pool("match", pool, {"--now", "010"}).out, "1.0 s0000 10\n");
}

TEST(NegotiateCommand, NamesTheJobsInTheOrderInWhichTheyAreServed) {
  PoolTexts pool;
  pool.add_slots(3).add_jobs("ada", 3).add_jobs("ada", 2, "JobPrio = 5");
  const Json output = Json::parse(on_pool("negotiate", pool, {"--json"}).out);
  EXPECT_EQ(output["matches"], Json::parse(R"([{"job": "2.0", "submitter": "ada@example.org", "slot": "s0000"},
      {"job": "2.1", "submitter": "ada@example.org", "slot": "s0001"}, {"job": "1.0", "submitter": "ada@example.org", "slot": "s0002"}])"));
  EXPECT_EQ(output["rejections"],
            Json::parse(R"([{"job": "1.1", "submitter": "ada@example.org", "jobs": 2, "reason": "no match found"}])"));
  EXPECT_EQ(output["autoclusters"], 1);
  EXPECT_EQ(output["backend"], "cpu");
  EXPECT_GE(output["seconds"]["total"].get<double>(), output["seconds"]["read"].get<double>());
}

TEST(NegotiateCommand, SaysWhereItsInputsCameFrom) {
  PoolTexts pool;
  pool.add_slots(2).add_jobs("ada", 2).add_jobs("bo", 3).add_jobs("bo", 4, "JobUniverse = 7");
  EXPECT_THAT(on_pool("negotiate", pool).out,
              AllOf(StartsWith("Configuration  HTCondor's defaults"), HasSubstr("no --userprio"),
                    HasSubstr("the clock"), HasSubstr("4 scheduler")));
  pool.add_slots(2, "MyCurrentTime = 86400").add_record("ada", 500, "Ceiling = 1");
  EXPECT_THAT(on_pool("negotiate", pool).out,
              AllOf(HasSubstr("taken as new (marked *): bo@example.org\n"),
                    HasSubstr("1970-01-02 00:00:00 UTC, when the ads were saved"),
                    ContainsRegex("ada@example.org +500.00 +1 +0 +1 +1 +1 +1  ceiling reached\n"),
                    HasSubstr("4 matches, 4 jobs to start, 1 left idle")));
}

TEST(NegotiateCommand, ReadsWhatHTCondorsToolsPrint) {
  const auto summary = [](const std::string& form, const std::string& userprio) {
    const std::string folder = "tests/data/formats/";
    const Finished run = updraft({"negotiate", "--slots", folder + "slots." + form, "--jobs", folder + "jobs." + form,
                                  "--config", folder + "config.dump", "--userprio", folder + userprio});
    EXPECT_EQ(run.err, "");
    const std::size_t start = run.out.find("Slots");
    return run.out.substr(start, run.out.find("Seconds") - start);
  };
  EXPECT_THAT(summary("long", "userprio.legacy"), AllOf(ContainsRegex("physics.bo@example.org +2006.34"),
                                                        ContainsRegex("physics.ada@example.org +500.00 +650")));
  EXPECT_EQ(summary("new", "userprio.modular"), summary("long", "userprio.legacy"));
  EXPECT_EQ(summary("json", "userprio.legacy"), summary("long", "userprio.legacy"));
}

TEST(NegotiateCommand, KeepsUsersTextAsText) {
  PoolTexts pool;
  pool.add_slots(1, "Name = \"a\\\"\x1b[2J\xff\"").add_jobs("ada", 1);
  EXPECT_EQ(Json::parse(on_pool("negotiate", pool, {"--json"}).out)["matches"][0]["slot"], "a\"\x1b[2J\xEF\xBF\xBD");
  EXPECT_THAT(on_pool("negotiate", pool).out, HasSubstr("a\"\\x1B[2J"));
}

TEST(NegotiateCommand, ExitsWith2AndTheCauseForBadInput) {
  const auto sound = [] {
    return PoolTexts()
        .add_slots(1, R"(MyType = "Machine")")
        .add_jobs("ada", 1, R"(MyType = "Job"; GlobalJobId = "ap#1.0#1")");
  };
  const std::vector<std::pair<PoolTexts, std::string>> faults = {
      {{sound().jobs, sound().slots}, "expected slot ads"},
      {{sound().slots, sound().jobs + sound().jobs}, "the job ap#1.0#1 is given twice"},
      {sound().add_slots(1, "Name = 7"), "this slot has no Name"},
      {sound().add_jobs("ada", 1, "ProcId = undefined"), "lacks an integer ClusterId or ProcId"},
      {sound().add_jobs("ada", 1, R"(JobStatus = "idle")"), "no integer JobStatus"},
      {sound().add_record("ada", 500).add_record("ada", 600), "ada@example.org has a second record"},
      {sound().add_record("ada", 500, R"(Ceiling = "7")"), "the Ceiling of ada@example.org is not a number"},
      {{sound().slots, sound().jobs, "\nNEGOTIATOR_CONSIDER_PREEMPTION = maybe"},
       ":2: error: NEGOTIATOR_CONSIDER_PREEMPTION must be true or false"},
      {{sound().slots, sound().jobs, "GROUP_NAMES = a\nGROUP_QUOTA_DYNAMIC_a = 40"}, "must be at most 1"},
      {{sound().slots, sound().jobs, "NEGOTIATOR_PRE_JOB_RANK = (1"}, ":1: error: expected ')'"},
  };
  EXPECT_EQ(on_pool("negotiate", sound()).status, 0);
  for (const auto& [pool, cause] : faults) {
    const Finished run = on_pool("negotiate", pool);
    EXPECT_EQ(std::pair(run.status, run.out), std::pair(2, std::string())) << cause;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(CommandLine, ExitsWith2ForBadUsage) {
  EXPECT_EQ(updraft({}).status, 2);
  EXPECT_EQ(updraft({"negotiate", "--slots", "-", "--jobs", "-"}).status, 2);
  EXPECT_EQ(on_pool("match", {}, {"--top", "0"}).status, 2);
  EXPECT_EQ(on_pool("match", {}, {"--backend", "tpu"}).status, 2);
  EXPECT_THAT(updraft({"match", "--slots", "/no/such", "--jobs", "x"}).err,
              StartsWith("/no/such: error: cannot read it"));
  EXPECT_EQ(updraft({"--help"}).status, 0);
}

TEST(Negotiate, PrintsManyMatchesThatEachStartHundredsOfJobs) {
  PoolTexts pool;
  pool.add_slots(40, "PartitionableSlot = true; Cpus = 200; Memory = 99999").add_jobs("ada", 8000);
  const Finished finished = on_pool("negotiate", pool, {"--json"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(Json::parse(finished.out)["matches"][39]["also_starts"].size(), 199U);
}

}  // namespace
}  // namespace updraft::testing
