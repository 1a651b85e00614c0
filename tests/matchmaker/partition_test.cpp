// Cycles under partitions, share trees and targets.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "matchmaker/accounting/store/state_file.hpp"
#include "tests/support/command.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::Field;
using ::testing::HasSubstr;
using Weights = std::map<std::string, double>;

const std::string kTree =
    "UPDRAFT_SHARE_TREE = " + std::filesystem::absolute("examples/newcomer/tree.txt").string() + '\n';
const std::string kSharedQueue =
    "include : " + std::filesystem::absolute("examples/shared-queue/partitions.conf").string() + '\n';
constexpr std::array kGroups = {"astro", "bio", "chem", "earth"};

std::string held_by(std::string_view submitter) {
  return fmt::format(R"(State = "Claimed"; RemoteUser = "{}@example.org"; AccountingGroup = "{}@example.org")",
                     submitter.substr(submitter.find('.') + 1), submitter);
}

/// Through the command line, with a state.
class Partitions : public ::testing::Test {
 protected:
  /// The cores that start, by group or else by user.
  Weights cycle(const PoolTexts& pool, std::int64_t now) {
    const Finished run = updraft({"negotiate", "--slots", folder.write("slots", pool.slots), "--jobs",
                                  folder.write("jobs", pool.jobs), "--config", folder.write("config", pool.config),
                                  "--state", state, "--now", std::to_string(now), "--json"});
    EXPECT_EQ(run.status, 0) << run.err;
    warnings = run.err;
    Weights cores;
    const Json report = Json::parse(run.out);
    for (const Json& match : report["matches"]) {
      const std::string submitter = match["submitter"];
      EXPECT_EQ(match.value<std::size_t>("cores", 1), 1 + match.value("also_starts").size());
      cores[submitter.substr(0, submitter.find_first_of(".@"))] += match.value("cores", 1.0);
    }
    return cores;
  }

  Json node(const std::string& path) const {
    const Json nodes =
        Json::parse(updraft({"userprio", "--state", state, "--config", folder / "config", "--shares", "--json"}).out);
    const Json* found = std::ranges::find_if(nodes, [&](const Json& entry) { return entry["path"] == path; });
    return found != nodes.end() ? *found : Json();
  }

  TempFolder folder;
  std::string state = folder / "state";
  std::string warnings;
};

TEST_F(Partitions, GiveGroupsEqualPartsWhateverTheyRanElsewhere) {
  const PoolTexts week = PoolTexts{.config = kSharedQueue}.add_slots(50, "Cpus = 20; " + held_by("astro.ada"));
  cycle(week, 0);
  for (const auto& [count, size] : {std::pair(288, "Cpus = 1"), std::pair(12, "Cpus = 24; PartitionableSlot = true")}) {
    PoolTexts pool = week;
    pool.add_slots(count, fmt::format(R"(Cluster = "shared"; {})", size));
    Weights expected;
    for (const char* group : kGroups) {
      pool.add_jobs(fmt::format("{}.ada", group), 150, R"(Owner = "ada")")
          .add_jobs(fmt::format("{}.bo", group), 150, R"(Owner = "bo")");
      expected[group];
      for (auto& [name, cores] : expected) cores = 288.0 / static_cast<double>(expected.size());
      EXPECT_EQ(cycle(pool, 7 * kDay), expected) << size;
    }
  }
}

TEST_F(Partitions, GiveFreedCoresToAGroupThatArrivesUntilSharesAreLevel) {
  const auto pool_with = [](int astro, int bio, int chem) {
    PoolTexts pool{.config = kSharedQueue};
    for (const auto& [submitter, cores] : {std::pair("astro.a", astro), {"bio.b", bio}, {"chem.c", chem}}) {
      pool.add_slots(cores, R"(Cluster = "shared"; )" + held_by(submitter)).add_jobs(submitter, 200);
    }
    return pool.add_slots(288 - astro - bio - chem, R"(Cluster = "shared")");
  };
  EXPECT_EQ(cycle(pool_with(144, 144, 0), 0), Weights());
  EXPECT_EQ(cycle(pool_with(120, 120, 0), 0), (Weights{{"chem", 48}}));
  EXPECT_EQ(cycle(pool_with(86, 86, 48), 0), (Weights{{"astro", 10}, {"bio", 10}, {"chem", 48}}));
  cycle(pool_with(144, 144, 0), 0);
  EXPECT_EQ(cycle(pool_with(120, 120, 0), kDay), (Weights{{"chem", 48}}));
}

TEST_F(Partitions, ShowEachNodesSharesAndWhyItHasLess) {
  folder.write("config", kSharedQueue);
  EXPECT_EQ(node("/bio")["configured"], 0.25);
  EXPECT_EQ(updraft({"userprio", "--state", state, "--create", "-setceil", "bio.b@example.org", "2"}).status, 0);
  PoolTexts pool{.config = kSharedQueue};
  pool.add_slots(10, R"(Cluster = "shared"; )" + held_by("astro.a"));
  cycle(pool, 0);
  cycle(pool.add_slots(30, R"(Cluster = "shared")")
            .add_jobs("astro.a", 99)
            .add_jobs("bio.b", 9)
            .add_jobs("chem.c", 1, "RequestCpus = 2"),
        60);
  EXPECT_EQ(node("/astro")["in_use"], 38);
  EXPECT_EQ(node("/astro")["delivered"], 1);
  EXPECT_EQ(node("/astro")["entitled"], 0.95);
  EXPECT_EQ(node("/astro")["gap"], nullptr);
  EXPECT_EQ(node("/bio")["gap"], "ceiling");
  EXPECT_EQ(node("/chem")["gap"], "jobs fit nothing");
  EXPECT_EQ(node("/earth")["gap"], "no demand");
  EXPECT_THAT(updraft({"userprio", "--state", state, "--shares"}).out,
              ::testing::ContainsRegex("bio +25.0% +5.0% +0.0% +2 +ceiling"));
}

TEST_F(Partitions, KeepHTCondorsPrioritiesApartToo) {
  PoolTexts pool{.config = "UPDRAFT_PARTITIONS = gpu\nUPDRAFT_PARTITION_gpu = HasGpu"};
  cycle(pool.add_slots(50, "HasGpu = true; " + held_by("ada")), 0);
  EXPECT_EQ(cycle(pool.add_slots(10).add_jobs("ada", 20).add_jobs("bo", 20), 7 * kDay),
            (Weights{{"ada", 5}, {"bo", 5}}));
}

TEST_F(Partitions, WarnWhereSlotsDoNotTellTheirProject) {
  cycle(PoolTexts{.config = kTree}.add_slots(1, held_by("ada")).add_jobs("ada", 1, R"(ProjectName = "P")"), 0);
  EXPECT_THAT(warnings, HasSubstr("STARTD_JOB_ATTRS"));
}

TEST_F(Partitions, AreAddedToAStateOfTheFirstSchema) {
  EXPECT_EQ(updraft({"userprio", "--state", state, "--create", "-setceil", "ada@example.org", "2"}).status, 0);
  SQLite::Database(state, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec(
          "DROP TABLE partitions; DROP TABLE partition_usage; DROP TABLE standings; DROP TABLE leases; PRAGMA "
          "user_version "
          "= 1");
  EXPECT_EQ(cycle(PoolTexts{.config = kTree}.add_slots(5).add_jobs("ada", 5, R"(Owner = "ada")"), 0),
            (Weights{{"ada", 2}}));
  EXPECT_EQ(node("/ada (default)")["in_use"], 2);
  EXPECT_THAT(updraft({"userprio", "--state", state, "--history"}).out, HasSubstr("ceiling: none -> 2"));
}

TEST(PartitionRules, KeepCeilingsAndConcurrencyLimitsPoolWide) {
  PoolTexts pool{.config = kTree +
                           "UPDRAFT_PARTITIONS = a, b\nUPDRAFT_PARTITION_a = Rack == 1\nUPDRAFT_PARTITION_b = Rack <= "
                           "2\nLICENCE_LIMIT = 3"};
  pool.add_slots(4, "Rack = 1").add_slots(4, "Rack = 2").add_slots(9).add_slots(1, held_by("ada"));
  pool.add_jobs("ada", 20).add_jobs("bo", 20, R"(ConcurrencyLimits = "licence")").add_record("ada", 500, "Ceiling = 7");
  EXPECT_EQ(negotiate(pool).weights, (Weights{{"ada", 6}, {"bo", 3}}));
}

constexpr std::string_view kMachine = R"(Cluster = "shared"; Cpus = 24; PartitionableSlot = true)";

TEST(Quotas, LetMachinesGoRoundWhereMatchesUseOnlyAPart) {
  PoolTexts pool{.config = kSharedQueue};
  pool.add_slots(12, kMachine);
  for (const std::string group : kGroups)
    pool.add_jobs(group + ".a", 40).add_jobs(group + ".b", 40).add_jobs(group + ".b", 1, "RequestCpus = 20");
  Outcome outcome = negotiate(pool);
  for (const std::string group : kGroups)
    EXPECT_EQ(outcome.weights[group + ".a"] + outcome.weights[group + ".b"], 64) << group;
}

TEST(Quotas, CutAMatchByTheJobsThatTheScheddWillPick) {
  PoolTexts pool{.config = kTree};
  pool.add_slots(1, kMachine).add_jobs("ada", 40).add_jobs("ada", 1, "RequestCpus = 20").add_jobs("bo", 40);
  EXPECT_EQ(negotiate(pool).weights, (Weights{{"ada", 12}}));
  pool.histories["default"].turnover = 20.0 / 2 / 60;
  EXPECT_EQ(negotiate(pool).weights, (Weights{{"ada", 20}}));
  EXPECT_EQ(negotiate(pool.add_record("ada", 500, "Ceiling = 9")).weights["ada"], 9);  // The wide job is out of reach.
}

TEST(Quotas, KeepAUsersOtherProjectOffTheLeftovers) {
  PoolTexts pool{.config = "UPDRAFT_SHARE_TREE = tests/data/gridengine/sstree.txt"};
  pool.config.insert(pool.config.find("tests"), std::filesystem::current_path() / "");
  pool.add_slots(4, kMachine).add_jobs("ann", 99, R"(ProjectName = "P2")").add_jobs("ann", 99, R"(ProjectName = "P1")");
  EXPECT_THAT(negotiate(pool).matches, ::testing::ElementsAre(Field(&Match::weight, 1), Field(&Match::weight, 24),
                                                              Field(&Match::weight, 1), Field(&Match::weight, 12)));
}

TEST(Quotas, LeaveAnAccountTheOnlySlotsThatItCanUse) {
  PoolTexts pool{.config = kTree};
  pool.add_slots(9, "IsBig = true").add_slots(9).add_jobs("ada", 40).add_jobs("bo", 40, "Requirements = IsBig");
  EXPECT_EQ(negotiate(pool).weights, (Weights{{"ada", 9}, {"bo", 9}}));
}

TEST_F(Partitions, TellAJobThatWaitsForRoomFromOneThatFitsNothing) {
  PoolTexts pool{.config = kSharedQueue};
  pool.add_slots(1, R"(Cluster = "shared"; Cpus = 1; TotalSlotCpus = 9; PartitionableSlot = true)")
      .add_slots(8, R"(Cluster = "shared"; DynamicSlot = true; )" + held_by("astro.a"));
  cycle(pool.add_jobs("bio.b", 1, "RequestCpus = 8").add_jobs("chem.c", 1, "RequestCpus = 10"), 0);
  EXPECT_EQ(node("/bio")["gap"], "slots busy");
  EXPECT_EQ(node("/chem")["gap"], "jobs fit nothing");
}

TEST(PartitionRules, NameWhatIsWrongWithTheKnobs) {
  for (const auto& [config, cause] :
       std::map<std::string, std::string>{{"UPDRAFT_PARTITIONS = a", "has no UPDRAFT_PARTITION_a"},
                                          {"UPDRAFT_SHARE_TREE = nowhere", "nowhere"},
                                          {kTree + "UPDRAFT_MAUI_CONFIG = x", "both apply"}}) {
    EXPECT_THAT(input_error_of([&, &config = config] { return negotiate({.config = config}); }), HasSubstr(cause));
  }
}

PoolTexts pool_with_shares(Dice& dice) {
  PoolTexts pool{.config = dice.one_in(2) ? kTree : kSharedQueue};
  for (std::size_t slots = 1 + dice.below(25); slots > 0; --slots) {
    const std::string state = dice.one_in(5) ? held_by("bio.u1") : dice.one_in(3) ? "PartitionableSlot = true" : "";
    pool.add_slots(
        1, fmt::format(R"(Cluster = "shared"; Cpus = {}; Rack = {}; {})", dice.pick({1, 1, 4, 24}), slots % 4, state));
  }
  for (std::size_t cluster = dice.below(12); cluster < 12; ++cluster) {
    const std::string user = fmt::format("u{}", dice.below(5));
    const std::string group = kGroups[dice.below(3)];
    const std::string needs =
        fmt::format(R"(Owner = "{}"; RequestCpus = {}; Requirements = Cpus >= RequestCpus && Rack != {})", user,
                    dice.pick({1, 1, 3}), cluster);
    const std::string submitter = fmt::format("{}.{}", group, user);
    pool.add_jobs(submitter, dice.pick({1, 5, 60}), needs);
    shares::AccountUsage& usage = pool.histories[pool.config == kTree ? "default" : "shared"]
                                      .accounts[{submitter + "@example.org", user, "", group}];
    usage.windows = {usage.decayed.weight = dice.pick({1e3, 1e6, 1e8})};
  }
  return pool;
}

TEST(Newcomer, WhoseJobsFitNothingChangesNoMatchAndGetsHerRareSlot) {
  for (std::uint64_t seed = 0; seed < seeds(200); ++seed) {
    Dice dice(seed);
    PoolTexts pool = pool_with_shares(dice);
    const std::vector<Match> before = negotiate(pool).matches;
    pool.add_jobs("earth.ann", 3, R"(Owner = "ann"; Requirements = IsRare =?= true)");
    ASSERT_EQ(negotiate(pool).matches, before) << "seed " << seed;
    pool.add_slots(1, R"(Cluster = "shared"; Rack = 99; IsRare = true)");
    ASSERT_EQ(negotiate(pool).weights["earth.ann"], 1) << "seed " << seed;
  }
}

TEST(Quotas, LeaveNoSlotIdleThatAnIdleJobCouldUse) {
  for (std::uint64_t seed = 0; seed < seeds(200); ++seed) {
    Dice dice(seed);
    PoolTexts pool = pool_with_shares(dice);
    const Outcome outcome = negotiate(pool.add_jobs("chem.u9", 999, R"(Owner = "u9")"));
    std::size_t free_slots = 0;
    for (const std::string_view line : base::split(pool.slots, "\n"))
      free_slots += line.ends_with(R"("Unclaimed")") ? 1U : 0U;
    ASSERT_EQ(outcome.matches.size(), free_slots) << "seed " << seed;
  }
}

}  // namespace
}  // namespace updraft::testing
