// `--state` and `updraft userprio`, as an administrator meets them.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "matchmaker/accounting/store/state_file.hpp"
#include "tests/support/command.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::HasSubstr;

template <class Work>
pid_t start_process(const Work& work) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(work());
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

class State : public ::testing::Test {
 protected:
  Finished userprio(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"userprio", "--state", path});
    return updraft(arguments);
  }

  Json record(const std::string& name) const {
    for (const Json& entry : Json::parse(userprio({"--json"}).out)) {
      if (entry["name"] == name) return entry;
    }
    return {};
  }

  void save(const PoolTexts& pool) const {
    folder.write("slots", pool.slots);
    folder.write("jobs", pool.jobs);
    folder.write("config", pool.config);
  }

  Finished cycle(std::int64_t now) const {
    return updraft({"negotiate", "--slots", folder / "slots", "--jobs", folder / "jobs", "--config", folder / "config",
                    "--state", path, "--now", std::to_string(now), "--json", "--threads", "1"});
  }

  accounting::Records records() const { return store::StateFile(path, store::StateFile::Access::kRead).records(); }

  /// Leaves a state of many pages that the next cycle, at 2000, changes and lengthens. Returns it before and after.
  std::pair<accounting::Records, accounting::Records> prepare_large_cycle() {
    PoolTexts pool;
    for (int user = 0; user < 300; ++user) {
      pool.add_slots(1, R"(State = "Claimed"; RemoteUser = "u)" + std::to_string(user) + R"(@example.org")");
      if (user != 150) continue;
      save(pool);
      cycle(1000);
    }
    save(pool);
    bytes_before = content_of(path);
    const accounting::Records before = records();
    cycle(2000);
    return {before, records()};
  }

  void restore() const {
    std::filesystem::remove(path + "-journal");
    folder.write("state", bytes_before);
  }

  TempFolder folder;
  std::string path = folder / "state";
  std::string bytes_before;
};

TEST_F(State, CarriesUsageFromCycleToCycle) {
  save(PoolTexts().add_slots(10, R"(State = "Claimed"; RemoteUser = "ada@example.org")"));
  cycle(0);
  cycle(86400);
  EXPECT_EQ(record("ada@example.org"), Json::parse(R"({"name": "ada@example.org", "effective_priority": 5250,
      "real_priority": 5.25, "factor": 1000, "in_use": 10, "ceiling": null, "floor": null,
      "is_group": false, "usage_hours": 240, "leases": {}})"));
}

TEST_F(State, EnforcesTheCeilingThatItLists) {
  save(PoolTexts().add_slots(9).add_jobs("ada", 9));
  userprio({"-setceil", "ada@example.org", "2", "--create"});
  EXPECT_EQ(Json::parse(cycle(0).out)["matches"].size(), 2U);
  EXPECT_THAT(userprio({"-setceil", "ada@example.org", "5"}).out, AllOf(HasSubstr(" 2"), HasSubstr(" 5")));
  EXPECT_THAT(userprio({"-resetusage", "ada@example.org"}).out, HasSubstr("left as they were"));
  EXPECT_EQ(record("ada@example.org")["ceiling"], 5);
  EXPECT_EQ(Json::parse(cycle(60).out)["matches"].size(), 5U);
  EXPECT_EQ(Json::parse(userprio({"--history", "--json"}).out).size(), 4U);
  userprio({"-setceil", "ada@example.org", "-1"});
  EXPECT_EQ(Json::parse(cycle(120).out)["matches"].size(), 9U);
}

TEST_F(State, SetsTheFactorOfASubmitterInACapitalGroup) {
  save(PoolTexts{.config = "GROUP_NAMES = A\nGROUP_QUOTA_A = 9"}
           .add_slots(1)
           .add_jobs("A.ada", 1)
           .add_jobs("A.user", 1));
  cycle(0);
  ASSERT_EQ(userprio({"-setfactor", "A.user@example.org", "4"}).status, 0);
  EXPECT_EQ(Json::parse(cycle(60).out)["matches"][0]["submitter"], "A.user@example.org");
  EXPECT_EQ(record("A.user@example.org")["factor"], 4);
  EXPECT_EQ(record("a.user@example.org"), nullptr);
}

TEST_F(State, RefusesANameWithoutARecordAndCandidatesNearOnes) {
  userprio({"-setprio", "physics.ada@example.org", "3", "--create"});
  const std::string bytes = content_of(path);
  for (const char* name : {"Physics.Ada@example.org", "physics.ada@other.org", "ada@example.org", "physics.ada"}) {
    const Finished run = userprio({"-setceil", name, "9"});
    EXPECT_EQ(run.status, 2) << name;
    EXPECT_THAT(run.err, HasSubstr("near matches: physics.ada@example.org"));
  }
  for (const char* number : {"2.5", "many", "-2", "nan"})
    EXPECT_EQ(userprio({"-setceil", "physics.ada@example.org", number}).status, 2);
  EXPECT_EQ(content_of(path), bytes);
  EXPECT_EQ(userprio({"-delete", "physics.ada@example.org"}).status, 0);
  EXPECT_TRUE(records().empty());
}

TEST_F(State, GivesBackWhatItImported) {
  ASSERT_EQ(userprio({"--import", "tests/data/formats/Accountantnew.log"}).status, 0);
  const accounting::Records imported = records();
  ASSERT_EQ(userprio({"--export", folder / "log"}).status, 0);
  path += "2";
  userprio({"--import", folder / "log"});
  EXPECT_EQ(records(), imported);
  EXPECT_EQ(userprio({"--export", folder / "state"}).status, 2);
}

TEST_F(State, KeepsAGroupsRecordWhenItIsSpelledAnew) {
  for (const std::string name : {"physics", "Physics"}) {
    save(PoolTexts{.config = "GROUP_NAMES = " + name}.add_slots(
        2, R"(State = "Claimed"; AccountingGroup = "physics.ada@x")"));
    cycle(name == "physics" ? 0 : 3600);
  }
  EXPECT_EQ(record("Physics")["usage_hours"], 2);
  EXPECT_EQ(record("physics"), nullptr);
}

TEST_F(State, RefusesATimeInMilliseconds) {
  save(PoolTexts().add_slots(1));
  cycle(1'790'000'000);
  const accounting::Records before = records();
  EXPECT_EQ(cycle(1'790'000'060'000).status, 2);
  EXPECT_EQ(records(), before);
}

TEST_F(State, EndsAnImportedLeaseInItsTime) {
  const std::string log = folder.write("log", R"(107 1 CreationTimestamp 1
101 Accountant. * *
103 Accountant. LastUpdateTime 1000
101 Customer.bo@example.org * *
103 Customer.bo@example.org Ceiling 1
103 Customer.bo@example.org CeilingPreLeaseValue -1
103 Customer.bo@example.org CeilingLeaseExpiration 4600
103 Customer.bo@example.org PriorityFactor 2.0
103 Customer.bo@example.org PriorityFactorPreLeaseValue 7.5
103 Customer.bo@example.org PriorityFactorLeaseExpiration 9000
103 Customer.bo@example.org FloorPreLeaseValue 9
103 Customer.bo@example.org FloorLeaseExpiration 0
)");
  ASSERT_EQ(userprio({"--import", log}).status, 0);
  const accounting::Records imported = records();
  userprio({"--export", log});
  userprio({"--import", log});
  EXPECT_EQ(records(), imported);
  EXPECT_EQ(record("bo@example.org")["leases"],
            Json::parse(R"({"ceiling": {"expires": 4600, "then": null}, "factor": {"expires": 9000, "then": 7.5}})"));
  save(PoolTexts().add_slots(6).add_jobs("bo", 6));
  EXPECT_EQ(Json::parse(cycle(4599).out)["matches"].size(), 1U);
  EXPECT_EQ(Json::parse(cycle(4600).out)["matches"].size(), 6U);
  EXPECT_EQ(record("bo@example.org")["factor"], 2);
  EXPECT_THAT(userprio({"--history"}).out, HasSubstr("ceiling, as its lease ends: 1 -> none"));
}

TEST_F(State, OfTheSecondSchemaOpensWholeAndTakesLeases) {
  userprio({"-setceil", "ada@example.org", "5", "--create"});
  const accounting::Records before = records();
  SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec("DROP TABLE leases; PRAGMA user_version = 2");
  EXPECT_EQ(records(), before);

  EXPECT_THAT(userprio({"-setceil", "ada@example.org", "2", "-duration", "600"}).out,
              HasSubstr("ceiling, for 600 seconds: 5 -> 2"));
  EXPECT_THAT(userprio({}).out, HasSubstr("The ceiling of ada@example.org is leased until"));
  EXPECT_THAT(userprio({"-setceil", "ada@example.org", "3", "-duration", "9"}).err, HasSubstr("-cancelceilinglease"));
  EXPECT_THAT(userprio({"-setfloor", "ada@example.org", "3", "-duration", "0"}).err, HasSubstr("must last from 1"));
  EXPECT_THAT(userprio({"-setprio", "ada@example.org", "3", "-duration", "9"}).err, HasSubstr("-duration goes with"));
  EXPECT_THAT(userprio({"-cancelfloorlease", "ada@example.org"}).err, HasSubstr("has no lease"));
  EXPECT_EQ(userprio({"-cancelceilinglease", "ada@example.org"}).status, 0);
  EXPECT_EQ(records(), before);
}

TEST_F(State, LeavesOtherFilesAndNewerSchemasAlone) {
  userprio({"-setprio", "ada@example.org", "3", "--create"});
  SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec("PRAGMA user_version = 99");
  SQLite::Database(folder / "other", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec("CREATE TABLE accounts (name)");
  save(PoolTexts().add_slots(1));
  for (const std::string& file : {std::string(path), folder / "other", folder / "slots"}) {
    path = file;
    const std::string bytes = content_of(path);
    EXPECT_EQ(cycle(0).status, 2) << file;
    EXPECT_THAT(userprio({"-resetall"}).err, HasSubstr("is left as it is"));
    EXPECT_EQ(content_of(path), bytes);
  }
}

TEST_F(State, ThatIsDamagedIsRefusedAndItsCopyPutsItRight) {
  prepare_large_cycle();
  userprio({"-setceil", "u7@example.org", "3"});
  const accounting::Records whole = records();
  const std::string bytes = content_of(path);
  std::string zeroed = bytes;
  std::ranges::fill(std::span(zeroed).last(3000), '\0');
  for (const std::string& damaged :
       {bytes.substr(0, bytes.size() - 100), bytes.substr(0, 8192), bytes.substr(0, 50), std::string(), zeroed}) {
    folder.write("state", damaged);
    for (const Finished& run : {userprio({}), cycle(3000)}) {
      EXPECT_EQ(run.status, 2) << damaged.size();
      EXPECT_THAT(run.err, AllOf(HasSubstr("the state is damaged"), HasSubstr("cp -p " + path + ".backup")));
    }
    EXPECT_EQ(content_of(path), damaged);
  }
  folder.write("state", content_of(path + ".backup"));
  EXPECT_EQ(records(), whole);
  std::filesystem::remove(path);
  EXPECT_EQ(cycle(3000).status, 0);
  EXPECT_EQ(record("u7@example.org")["ceiling"], nullptr);
}

TEST_F(State, FromTheFutureGoesOnFromThePresent) {
  save(PoolTexts().add_slots(1, R"(State = "Claimed"; RemoteUser = "ada@example.org")"));
  const std::int64_t now = std::time(nullptr);
  cycle(now + 365 * kDay);
  EXPECT_THAT(cycle(now - 7200).err, HasSubstr("yet to come"));
  EXPECT_EQ(cycle(now).err, "");
  EXPECT_EQ(record("ada@example.org")["usage_hours"], 2);
}

TEST_F(State, IsNotChangedByAFileThatMayBeCutOff) {
  PoolTexts pool = PoolTexts().add_slots(2).add_jobs("ada", 1).add_record("ada", 700);
  pool.slots.pop_back();
  pool.userprio.pop_back();
  save(pool);
  EXPECT_THAT(cycle(0).err, HasSubstr("error: the file may be cut off"));
  EXPECT_THAT(userprio({"--import", folder.write("prio", pool.userprio)}).err,
              HasSubstr("error: the file may be cut off"));
  EXPECT_TRUE(records().empty());
  for (const char* listing : {"tests/data/formats/userprio.legacy", "tests/data/formats/userprio.modular"})
    EXPECT_EQ(userprio({"--import", listing}).status, 0);
}

TEST_F(State, LosesNoUpdateOfWritersSideBySide) {
  std::vector<pid_t> writers;
  for (const std::string writer : {"a", "b", "c"}) {
    writers.push_back(start_process([&] {
      int failures = 0;
      for (int i = 0; i < 15; ++i)
        failures += userprio({"-setprio", writer + std::to_string(i) + "@x", "2", "--create"}).status;
      return failures;
    }));
  }
  for (const pid_t writer : writers) EXPECT_EQ(wait_for(writer), 0);
  EXPECT_EQ(records().size(), 45U);
}

// A limit on the size of files stands for the full disk. Unless its signal is ignored, it kills in mid-write.
TEST_F(State, IsAsBeforeACycleThatCannotWrite) {
  const auto [before, after] = prepare_large_cycle();
  const std::size_t needed = content_of(path).size();
  for (std::size_t most = 0; most < needed; most += 3000) {
    for (const sighandler_t on_full : {SIG_IGN, SIG_DFL}) {
      restore();
      const auto limited_cycle = [&] {
        const rlimit size{most, most};
        const rlimit no_core{0, 0};
        ::setrlimit(RLIMIT_FSIZE, &size);
        ::setrlimit(RLIMIT_CORE, &no_core);
        std::signal(SIGXFSZ, on_full);
        return cycle(2000).status;
      };
      EXPECT_NE(wait_for(start_process(limited_cycle)), 0) << most;
      EXPECT_EQ(records(), before) << most;
    }
  }
}

TEST_F(State, IsAsBeforeOrAfterACycleThatIsKilled) {
  const auto [before, after] = prepare_large_cycle();
  Dice dice(3);
  for (int round = 0; round < 40; ++round) {
    restore();
    const pid_t child = start_process([&] { return cycle(2000).status; });
    std::this_thread::sleep_for(std::chrono::microseconds(dice.below(12'000)));
    ::kill(child, SIGKILL);
    wait_for(child);
    EXPECT_THAT(records(), AnyOf(before, after));
  }
}

}  // namespace
}  // namespace updraft::testing
