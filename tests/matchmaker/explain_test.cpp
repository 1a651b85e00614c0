// `updraft explain` and `updraft autoclusters`.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/command.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::vector<std::string> with_files(std::vector<std::string> arguments, const std::string& folder) {
  arguments.insert(arguments.end(), {"--slots", folder + "/slots.ads", "--jobs", folder + "/jobs.ads", "--config",
                                     folder + "/negotiator.conf", "--userprio", folder + "/userprio.ads", "--threads",
                                     "1", "--now", "1790000000"});
  return arguments;
}

Finished run(const PoolTexts& pool, std::vector<std::string> arguments) {
  const TempFolder folder;
  folder.write("slots.ads", pool.slots);
  folder.write("jobs.ads", pool.jobs);
  folder.write("negotiator.conf", pool.config);
  folder.write("userprio.ads", PoolTexts(pool).add_record("nobody", 500).userprio);
  return updraft(with_files(std::move(arguments), folder / ""));
}

Json explained(const PoolTexts& pool, const std::string& job) {
  const Finished finished = run(pool, {"explain", job, "--json"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  return Json::parse(finished.out);
}

void expect_cause(const PoolTexts& pool, const std::string& job, const char* cause, const char* words) {
  const Json answer = explained(pool, job);
  EXPECT_EQ(answer["cause"], cause) << answer["message"];
  EXPECT_THAT(answer["message"].get<std::string>(), HasSubstr(words));
}

TEST(Explain, NamesEachCauseWithItsNumbersAndItsRemedy) {
  const PoolTexts four = PoolTexts().add_slots(4).add_jobs("a.ada", 6, R"(ConcurrencyLimits = "matlab")");
  const auto under = [&](std::string config) { return PoolTexts{four.slots, four.jobs, std::move(config)}; };
  expect_cause(four, "1.3", "matched", "is matched to s0003");
  expect_cause(four, "1.4", "slots-busy", "0 in use, and 4 taken");
  expect_cause(under("").add_record("a.ada", 500, "Ceiling = 3"), "1.3", "ceiling",
               "of 3, with 0 in use and 3 more matched in this cycle; `condor_userprio -setceil a.ada@");
  expect_cause(under("GROUP_NAMES = a\nGROUP_QUOTA_a = 2"), "1.2", "group-quota",
               "which is 2, with 0 in use and 2 more matched in this cycle; raise GROUP_QUOTA_a");
  expect_cause(under("MATLAB_LIMIT = 1"), "1.1", "concurrency-limit", "1 of 1 are taken; raise MATLAB_LIMIT");
  expect_cause(under("NEGOTIATOR_JOB_CONSTRAINT = ProcId < 1"), "1.1", "constraint",
               "NEGOTIATOR_JOB_CONSTRAINT, which is `ProcId < 1`");
  expect_cause(under("NEGOTIATOR_SLOT_CONSTRAINT = false"), "1.1", "constraint", "NEGOTIATOR_SLOT_CONSTRAINT");
  expect_cause(PoolTexts(four).add_jobs("bo", 6), "2.3", "fair-share", "-setfactor bo@example.org N");
  expect_cause(PoolTexts().add_slots(1).add_jobs("ada", 1).add_jobs("bo", 1).add_record("bo", 1e9), "2.0", "fair-share",
               "comes after others");
  expect_cause(PoolTexts(four).add_jobs("bo", 1, R"(JobStatus = 5; HoldReason = "no input")"), "2.0", "not-idle",
               "no input; `condor_release 2.0`");
  expect_cause(PoolTexts(four).add_jobs("bo", 1, "JobUniverse = 7"), "2.0", "not-idle", "scheduler universe");
  expect_cause(PoolTexts().add_slots(2, kHeldByZed).add_jobs("ada", 1), "1.0", "slots-busy", "PREEMPTION_REQUIREMENTS");
  expect_cause(PoolTexts().add_jobs("ada", 1), "1.0", "no-slot-fits", "has none");
}

TEST(Explain, BlamesTheQuotaForASlotThatStaysFree) {
  PoolTexts pool{.config = "GROUP_NAMES = a\nGROUP_QUOTA_a = 6"};
  expect_cause(pool.add_slots(3, "Cpus = 4").add_slots(1).add_jobs("a.ada", 3, "RequestCpus = 4"), "1.2", "group-quota",
               "GROUP_QUOTA_a");
}

TEST(Explain, LooksPastTheLastRefusalForWhatBinds) {
  const PoolTexts wide =
      PoolTexts().add_slots(1, "Cpus = 4").add_slots(1, "Cpus = 4; " + std::string(kHeldByZed)).add_jobs("bo", 1);
  expect_cause(PoolTexts(wide).add_record("bo", 500, "Ceiling = 3"), "1.0", "ceiling", "ceiling of 3");
  PoolTexts nested{.config = "GROUP_NAMES = a, a.x\nGROUP_QUOTA_a = 2\nGROUP_QUOTA_a.x = 6"};
  expect_cause(nested.add_slots(9).add_jobs("a.x.ada", 5), "1.4", "group-quota",
               "group a, which is 2, with 0 in use and 2 more matched in this cycle; raise GROUP_QUOTA_a,");
  const std::string needs_none = R"(ConcurrencyLimits = "matlab"; Requirements = false)";
  expect_cause(PoolTexts{.config = "MATLAB_LIMIT = 0"}.add_slots(1).add_jobs("ada", 1, needs_none), "1.0",
               "no-slot-fits", "`false`");
  expect_cause(PoolTexts().add_slots(1).add_jobs("ada", 1).add_jobs("bo", 1).add_record("bo", 9e4, "Floor = 1"), "1.0",
               "fair-share", "below its floor of 1");
}

TEST(Explain, CountsWhatAConsumptionPolicyTakes) {
  PoolTexts pool;
  pool.add_slots(
      1,
      R"(PartitionableSlot = true; Memory = 2000; MachineResources = "Cpus Memory"; ConsumptionCpus = 1; ConsumptionMemory = quantize(RequestMemory, 1024))");
  expect_cause(pool.add_jobs("ada", 1, "RequestMemory = 1500"), "1.0", "slots-refuse",
               "RequestMemory of 1024 or less fits 1 slot");
}

TEST(Explain, FollowsAPartitionableSlot) {
  expect_cause(PoolTexts().add_slots(1, "PartitionableSlot = true; Cpus = 8").add_jobs("ada", 1).add_jobs("bo", 1),
               "2.0", "fair-share", "waits for the next cycle");
  PoolTexts pool;
  pool.add_slots(1, "PartitionableSlot = true; Cpus = 2; TotalSlotCpus = 8")
      .add_jobs("ada", 2)
      .add_jobs("bo", 1, "RequestCpus = 8");
  expect_cause(pool, "1.1", "matched", "on what job 1.0 leaves of s0000");
  expect_cause(pool, "2.0", "slots-busy", "has 2 free cores (the job would take 8), and 1 partitionable slot would");
}

PoolTexts mixed_pool() {
  PoolTexts pool;
  pool.add_slots(
      3,
      R"(Memory = 15800; OpSys = "LINUX"; HasDocker = true; Site = "east"; Start = TARGET.ProjectName =!= undefined && Fine; Requirements = START;
                       Fine = Sites =?= undefined || stringListMember(Site, Sites))");
  return pool.add_slots(2, R"(OpSys = "LINUX"; HasGpu = true; Requirements = TARGET.RequestGPUs >= 1)");
}

TEST(Explain, SuggestsTheSmallestChange) {
  for (const auto& [job, cause, words] : std::vector<std::array<const char*, 3>>{
           {"RequestMemory = 20000; Requirements = Memory >= RequestMemory", "no-slot-fits",
            "RequestMemory of 15800 or less fits 3 slots"},
           {"Requirements = Memory > 20000.5", "no-slot-fits", "`Memory >= 15800` fits 3"},
           {R"(Requirements = OpSys == "LINX")", "no-slot-fits", R"(`OpSys == "LINUX"` fits 3)"},
           {"Need = 5; Requirements = Memory > Neeed", "no-slot-fits", "`Memory > Need` fits 3"},
           {"Requirements = Licences >= 1", "no-slot-fits", "dropping `Licences >= 1` fits 3"},
           {R"(Requirements = Memory >= "2000")", "no-slot-fits", "so drop the quotes; `Memory >= 2000` fits 3"},
           {"Requirements = TARGET.HasDokcer", "no-slot-fits", "`TARGET.HasDocker` fits 3"},
           {"Requirements = HasGpu && HasDocker", "no-slot-fits",
            "`HasGpu` and `HasDocker` are true together of 0 of 5; dropping `HasDocker`, plus RequestGPUs of 1"},
           {"Requirements = HasGpu", "slots-refuse", "RequestGPUs of 1 or more fits 2"},
           {R"(Sites = "west"; Requirements = HasDocker)", "slots-refuse",
            R"(in Fine is not true; adding "east" to Sites fits 3)"}}) {
    expect_cause(mixed_pool().add_jobs("ada", 1, fmt::format(R"(ProjectName = "P"; {})", job)), "1.0", cause, words);
  }
  expect_cause(mixed_pool().add_jobs("ada", 1, "Requirements = HasDocker"), "1.0", "slots-refuse",
               "setting ProjectName fits 3");
}

TEST(Explain, NeverAdvisesGivingUpWhatAJobNeeds) {
  for (const char* job : {"Requirements = GPUs >= 1", "RequestGPUs = 1; Requirements = GPUs >= RequestGPUs",
                          "RequestFpgas = 1; Requirements = Fpgas >= RequestFpgas"}) {
    const PoolTexts pool = PoolTexts().add_slots(2, "GPUs = 0; Fpgas = 0").add_jobs("ada", 1, job);
    EXPECT_EQ(explained(pool, "1.0")["suggestions"], Json::parse("[]")) << job;
  }
}

TEST(Explain, MeasuresARequestAgainstWholeMachines) {
  const auto asking = [](int memory) {
    return PoolTexts()
        .add_slots(1, "PartitionableSlot = true; Memory = 1000; TotalSlotMemory = 64000")
        .add_jobs("ada", 1, fmt::format("RequestMemory = {}; Requirements = Memory >= RequestMemory", memory));
  };
  expect_cause(asking(100'000), "1.0", "no-slot-fits", "RequestMemory of 64000 or less");
  expect_cause(asking(32'000), "1.0", "slots-busy", "s0000 has 1000 free MB of memory (the job would take 32000)");
  EXPECT_TRUE(explained(asking(32'000), "1.0")["suggestions"].empty());
}

TEST(Explain, SaysThatTheFreeCardIsTheWrongOne) {
  PoolTexts pool;
  pool.add_slots(
      1, R"(PartitionableSlot = true; GPUs = 1; TotalSlotGPUs = 2; AssignedGPUs = "a,b"; AvailableGPUs = {GPUs_a};
                       GPUs_a = [Capability = 7]; GPUs_b = [Capability = 8])");
  pool.add_jobs("ada", 1, R"(RequestGPUs = 1; RequireGPUs = Capability >= 8;
                             Requirements = countMatches(MY.RequireGPUs, TARGET.AvailableGPUs) >= RequestGPUs)");
  expect_cause(pool, "1.0", "slots-busy", "has 1 free GPU (but too few pass the job's RequireGPUs)");
}

TEST(Explain, SaysWhyTooFewCardsPass) {
  for (const auto& [job, words] : std::vector<std::array<const char*, 2>>{
           {"RequireGPUs = Capability >= 8 && Size >= 40", "no single card passes all of"},
           {"RequestGPUs = 2; RequireGPUs = Capability >= 8", "no machine has more than 1 of the cards"},
           {"RequireGPUs = Capability < 6", "and the lowest has 7"},
           {"RequireGPUs = Capability >= Least", "nor the job defines Least"},
           {R"(RequireGPUs = "Capability >= 7")", "is a string, so drop the quotes"},
           {R"(RequireGPUs = Size >= "2GB")", "so give a plain number"},
           {"RequireGPUs = Driver >= 12", "which is in the machines' ads"}}) {
    PoolTexts pool;
    pool.slots =
        "Name = \"g\"\nRequirements = true\nGPUs = 2\nAvailableGPUs = {A, B}\n"
        "A = [Capability = 7; Size = 40; Driver = \"12\"]\nB = [Capability = 8; Size = 10]\n\n";
    pool.add_jobs("ada", 1,
                  fmt::format("RequestGPUs = 1; {}; Requirements = {}", job,
                              "countMatches(MY.RequireGPUs, TARGET.AvailableGPUs) >= RequestGPUs"));
    expect_cause(pool, "1.0", "no-slot-fits", words);
  }
}

TEST(Explain, BlamesDrainingOnlyWhereTheMachineWouldTakeTheJob) {
  const auto draining_with = [](const char* start) {
    return PoolTexts()
        .add_slots(1, "Start = false; Requirements = START")
        .add_slots(1, fmt::format("Draining = true; Requirements = false; Start = {}", start))
        .add_jobs("ada", 1);
  };
  expect_cause(draining_with("true"), "1.0", "slots-refuse", "are draining, such as s0001");
  expect_cause(draining_with("TARGET.Owner =?= \"bo\""), "1.0", "slots-refuse", "is refused there");
}

TEST(Explain, AdvisesAJobThatOnlyWaitsToGiveUpNothing) {
  PoolTexts pool = PoolTexts().add_slots(1).add_slots(1, std::string(kHeldByZed) + "; HasDocker = true");
  EXPECT_TRUE(explained(pool.add_jobs("ada", 1, "Requirements = HasDocker"), "1.0")["suggestions"].empty());
}

TEST(Explain, CountsAPendingPreemptionAgainstTheCeiling) {
  PoolTexts pool = PoolTexts().add_slots(1).add_jobs("ada", 1).add_jobs("bo", 1);
  pool.add_slots(1, fmt::format(R"({}; PreemptingUser = "bo@example.org"; Requirements = false)", kHeldByZed));
  expect_cause(pool.add_record("bo", 9000, "Ceiling = 1"), "2.0", "ceiling", "ceiling of 1");
}

TEST(Explain, CountsClausesAndShowsOnePair) {
  const PoolTexts pool = mixed_pool().add_jobs(
      "ada", 1, "Need = 5000; Big = Memory > Need && !HasDokcer; Requirements = (Cpus > 0) && Big");
  std::map<std::string, int> passing;
  const Json answer = explained(pool, "1");
  for (const Json& clause : answer["clauses"])
    passing[clause["side"].get<std::string>() + ' ' + clause["text"].get<std::string>()] = clause["slots_passing"];
  EXPECT_THAT(passing,
              ::testing::IsSupersetOf(std::map<std::string, int>{{"job Cpus > 0", 5},
                                                                 {"job Memory > Need", 3},
                                                                 {"job !HasDokcer", 0},
                                                                 {"slot TARGET.ProjectName =!= undefined", 0}}));
  EXPECT_THAT(run(pool, {"explain", "1.0"}).out,
              HasSubstr("No slot defines HasDokcer. The nearest spelling is HasDocker."));
  EXPECT_THAT(run(pool, {"explain", "1.0", "--slot", "S0004"}).out,
              AllOf(HasSubstr("s0004 does not fit"), HasSubstr("FALSE"), HasSubstr("Memory = 4096, Need = 5000")));
}

TEST(Explain, RefusesWhatItCannotFindAndChangesNoState) {
  PoolTexts pool;
  pool.add_slots(1).add_jobs("g.ada", 1, R"(GlobalJobId = "east#1.0#1")");
  pool.cluster_count = 0;
  pool.add_jobs("bo", 1, R"(GlobalJobId = "west#1.0#1"; Requirements = false)");
  for (const std::vector<std::string>& arguments :
       std::vector<std::vector<std::string>>{{"explain", "7.0"},
                                             {"explain", "1.x"},
                                             {"explain", "1.0"},
                                             {"explain", "--slot", "s0000"},
                                             {"explain", "east#1.0", "--slot", "s9"},
                                             {"explain", "--submitter", "cy"}}) {
    EXPECT_EQ(run(pool, arguments).status, 2) << arguments.back();
  }
  EXPECT_EQ(explained(pool, "west#1.0")["cause"], "no-slot-fits");
  EXPECT_EQ(Json::parse(run(pool, {"explain", "--submitter", "ada", "--json"}).out)["causes"],
            Json::parse(R"([{"cause": "matched", "jobs": 1, "submitters": 1}])"));
  const TempFolder folder;
  EXPECT_EQ(updraft({"userprio", "--state", folder / "state", "--create", "-setceil", "g.ada@example.org", "0"}).status,
            0);
  const std::string before = content_of(folder / "state");
  EXPECT_THAT(updraft({"explain", "--state", folder / "state", "--slots", folder.write("slots", pool.slots), "--jobs",
                       folder.write("jobs", pool.jobs), "east#1.0"})
                  .out,
              HasSubstr("ceiling of 0"));
  EXPECT_EQ(content_of(folder / "state"), before);
}

TEST(Explain, KeepsUsersTextOutOfCommandsAndTheTerminal) {
  PoolTexts pool;
  pool.add_slots(1).add_jobs("a'$(b)\x1B", 1).add_record("a'$(b)\x1B", 500, "Ceiling = 0");
  EXPECT_THAT(run(pool, {"explain", "1.0"}).out, HasSubstr(R"(-setceil 'a'\''$(b)\x1B@example.org' N)"));
}

/// The queue's summary covers each job, and one of each of its rows is explained by itself.
void expect_agreement(const std::string& folder) {
  const Json cycle = Json::parse(updraft(with_files({"negotiate", "--json"}, folder)).out);
  std::map<std::pair<std::string, bool>, int> jobs;
  std::set<std::string> started;
  for (const Json& match : cycle["matches"]) {
    std::vector<std::string> own{match["job"]};
    for (const Json& job : match.value("also_starts")) own.push_back(job);
    jobs[{match["submitter"], true}] += static_cast<int>(own.size());
    started.insert(own.begin(), own.end());
  }
  for (const Json& rejection : cycle["rejections"])
    jobs[{rejection["submitter"], false}] += rejection["jobs"].get<int>();
  const Json summary = Json::parse(updraft(with_files({"explain", "--json"}, folder)).out);
  for (const Json& row : summary["submitters"]) {
    jobs[{row["submitter"], row["cause"] == "matched"}] -= row["jobs"].get<int>();
    const Json answer = Json::parse(updraft(with_files({"explain", row["job"], "--json"}, folder)).out);
    EXPECT_EQ(answer["cause"], row["cause"]) << folder << row;
    EXPECT_EQ(answer["cause"] == "matched", started.contains(row["job"])) << folder << row;
  }
  EXPECT_THAT(jobs, ::testing::Each(::testing::Pair(::testing::_, 0))) << folder;
}

TEST(Explain, AgreesWithNegotiateOnEveryScenario) {
  std::size_t scenarios = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/data/scenarios")) {
    expect_agreement(entry.path());
    ++scenarios;
  }
  EXPECT_GE(scenarios, 40U);
}

PoolTexts pool_with_idle_jobs(Dice& dice) {
  PoolTexts pool{.config = fmt::format("LICENCE_LIMIT = 2\n{}\n{}\n",
                                       dice.one_in(2) ? "GROUP_NAMES = a, b\nGROUP_QUOTA_a = 3\nGROUP_QUOTA_b = 5" : "",
                                       dice.one_in(5) ? "NEGOTIATOR_JOB_CONSTRAINT = RequestCpus < 2" : "")};
  for (std::size_t slots = 2 + dice.below(12); slots > 0; --slots) {
    const std::string_view state = dice.one_in(5) ? kHeldByZed : dice.one_in(5) ? "PartitionableSlot = true" : "";
    const std::string size = fmt::format("Cpus = {}", dice.pick({1, 1, 2, 4}));
    pool.add_slots(
        1, fmt::format("{}; Memory = {}; Requirements = TARGET.Hours <= 24; {}", size, 1000 + dice.below(9000), state));
  }
  for (int cluster = 0; cluster < 6; ++cluster) {
    std::string needs = fmt::format("RequestCpus = {}", dice.pick({1, 1, 1, 2, 8}));
    needs += fmt::format("; RequestMemory = {}", dice.pick({500, 500, 6000, 20000}));
    needs += dice.one_in(6) ? "; Hours = 48" : "; Hours = 1";
    needs += dice.one_in(5) ? R"(; ConcurrencyLimits = "licence")" : "";
    const char* submitter = dice.pick({"a.ada", "a.bo", "b.cy"});
    pool.add_jobs(submitter, dice.pick({1, 4}),
                  needs + "; Requirements = Cpus >= RequestCpus && Memory >= RequestMemory");
  }
  return pool.add_record("a.ada", 500, "Ceiling = 2");
}

bool is_job(std::string_view ad, const std::string& id) {
  return ad.find("ClusterId = " + id.substr(0, 1)) != std::string::npos &&
         ad.find("ProcId = " + id.substr(2)) != std::string::npos;
}

std::string ads_where(std::string_view ads, const std::function<bool(std::string_view)>& is_kept) {
  std::string kept;
  for (; !ads.empty(); ads.remove_prefix(ads.find("\n\n") + 2)) {
    if (const std::string_view ad = ads.substr(0, ads.find("\n\n") + 2); is_kept(ad)) kept += ad;
  }
  return kept;
}

/// Does as the answer says. False for a job that has nothing to lift.
bool lift(PoolTexts& pool, const Json& answer) {
  const std::string cause = answer["cause"];
  const std::string message = answer["message"];
  if (cause == "ceiling") pool.userprio.clear();
  if (cause == "concurrency-limit") pool.config += "LICENCE_LIMIT = 1000\n";
  if (cause == "constraint") pool.config += "NEGOTIATOR_JOB_CONSTRAINT =\n";
  if (cause == "group-quota")
    pool.config += fmt::format("GROUP_QUOTA_{} = 1000\n", message[message.find("GROUP_QUOTA_") + 12]);
  if (cause == "slots-busy" || cause == "fair-share") {  // The jobs ahead of it end, or are removed.
    pool.jobs = ads_where(pool.jobs, [&](std::string_view ad) { return is_job(ad, answer["job"]); });
    for (const std::string_view line : {R"(State = "Claimed")", R"(RemoteUser = "zed@example.org")"}) {
      for (std::size_t at = 0; (at = pool.slots.find(line)) != std::string::npos;)
        pool.slots.erase(at, line.size() + 1);
    }
  }
  if (cause != "no-slot-fits" && cause != "slots-refuse") return cause != "matched";
  std::string edited = ads_where(pool.jobs, [&](std::string_view ad) { return is_job(ad, answer["job"]); });
  edited.pop_back();
  for (const auto& [name, source] : answer["suggestions"][0]["set"].items())
    edited += name + " = " + source.get<std::string>() + '\n';
  pool.jobs = edited + '\n' + ads_where(pool.jobs, [&](std::string_view ad) { return !is_job(ad, answer["job"]); });
  return true;
}

TEST(Explain, NamesACauseWhoseLiftingHelps) {
  std::set<std::string> lifted;
  for (std::uint64_t seed = 0; seed < seeds(60); ++seed) {
    Dice dice(seed);
    const PoolTexts pool = pool_with_idle_jobs(dice);
    const Json summary = Json::parse(run(pool, {"explain", "--json"}).out);
    for (const Json& row : summary["submitters"]) {
      const Json before = explained(pool, row["job"]);
      if (before["cause"] == "slots-busy" || before["cause"] == "fair-share") {
        int taken = 0;
        for (const Json& taker : before["taken_by"]) taken += taker["slots"].get<int>();
        EXPECT_EQ(taken, before["funnel"]["usable"])
            << "seed " << seed << ": a slot stayed free, but " << before["message"];
      }
      PoolTexts changed = pool;
      if (!lift(changed, before)) continue;
      lifted.insert(before["cause"]);
      EXPECT_THAT(explained(changed, row["job"])["cause"],
                  ::testing::Not(::testing::AnyOf(before["cause"], before["suggestions"].empty() ? "" : "no-slot-fits",
                                                  before["suggestions"].empty() ? "" : "slots-refuse")))
          << "seed " << seed << before["message"];
    }
  }
  EXPECT_EQ(lifted.size(), 8U);
}

TEST(Autoclusters, NameTheWorstSplitterAndWhoReadsIt) {
  const Json answer =
      Json::parse(updraft(with_files({"autoclusters", "--json"}, "tests/data/scenarios/autocluster-split")).out);
  EXPECT_EQ(answer["jobs"], 65);
  EXPECT_EQ(answer["autoclusters"], 61);
  EXPECT_EQ(answer["attributes"][0],
            Json::parse(R"({"name": "ImageSize", "distinct": 61, "autoclusters_without": 1, "read_by": ["Start"]})"));
}

TEST(Autoclusters, FollowAJobsOwnReferences) {
  PoolTexts pool;
  pool.add_slots(1, "Requirements = TARGET.RequestDisk < 9")
      .add_jobs("ada", 1, "RequestDisk = DiskUsage; DiskUsage = 1")
      .add_jobs("ada", 1, "RequestDisk = DiskUsage; DiskUsage = 2");
  EXPECT_EQ(Json::parse(run(pool, {"autoclusters", "--json"}).out)["attributes"][0]["read_by"],
            Json::parse(R"(["the job's RequestDisk"])"));
}

TEST(Autoclusters, FindAttributesThatSplitTogetherAndCountWhatRoundingLoses) {
  PoolTexts pool{.config = "NEGOTIATOR_PRE_JOB_RANK = TARGET.Twin"};
  pool.add_slots(1, "Requirements = Size <= 1099").add_slots(1, "Requirements = Size <= 1150");
  for (int job = 0; job < 150; ++job)
    pool.add_jobs("ada", 1, fmt::format("Size = {}; Twin = {}", 1001 + job, 5001 + job));
  const Json answer = Json::parse(run(pool, {"autoclusters", "--json"}).out);
  EXPECT_EQ(answer["autoclusters"], negotiate(pool).autoclusters);
  EXPECT_EQ(
      answer["attributes"][1],
      Json::parse(
          R"({"name": "Twin", "distinct": 150, "autoclusters_without": 150, "read_by": ["NEGOTIATOR_PRE_JOB_RANK"]})"));
  EXPECT_EQ(answer["together"], Json::parse(R"([{"names": ["Size", "Twin"], "autoclusters_without": 1}])"));
  EXPECT_EQ(answer["roundings"][0],
            Json::parse(R"({"lines": ["SCHEDD_ROUND_ATTR_Size = 1%", "SCHEDD_ROUND_ATTR_Twin = 1%"], "autoclusters": 15,
                                                    "matches": 249, "matches_lost": 9, "jobs_stranded": 0})"));
  EXPECT_THAT(run(PoolTexts().add_slots(1), {"autoclusters"}).out, HasSubstr("0 idle jobs in 0 autoclusters"));
}

TEST(Autoclusters, LetNoJobOfAClusterHideOneThatFits) {
  PoolTexts pool{.config = "NEGOTIATE_ALL_JOBS_IN_CLUSTER = false"};
  const Outcome outcome = negotiate(pool.add_slots(1).add_jobs("ada", 5, "Requirements = ProcId == 4"));
  EXPECT_THAT(outcome.matches, ::testing::ElementsAre(::testing::Field(&Match::job, "1.4")));
}

}  // namespace
}  // namespace updraft::testing
