// The daemon's state under a wrong clock, a damaged file and a disk that takes nothing.
#include "matchmaker/accounting/store/state_store.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/accounting/accountant.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"

namespace updraft::store {
namespace {

using accounting::Field;
using accounting::Records;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::int64_t kYear = 365 * testing::kDay;

double any_factor(std::string_view /*name*/) { return 1000; }

class Store : public ::testing::Test {
 protected:
  void SetUp() override { start(); }

  void start() {
    store.reset();
    store = std::make_unique<StateStore>(
        path, [&](const std::string& line) { log.push_back(line); }, [&] { return clocks; });
  }

  /// A cycle, so many seconds after the last, that sees ada hold two cores. Returns all that she has been charged.
  double cycle_after(std::int64_t seconds) {
    clocks = {clocks.wall + seconds, clocks.steady + seconds};
    store->keep_up();
    const std::int64_t now = store->now();
    store->change(StateStore::kCycle, [&](Records& records) {
      advance(records, std::array{accounting::Observation{.name = "ada@x", .in_use = {2, 2}}}, now, 86'400, any_factor,
              *backend);
      return lapse_leases(records, now);
    });
    return store->records().at("ada@x").accumulated.weight;
  }

  void set_ceiling(double ceiling) {
    store->change("root",
                  [&](Records& records) { return std::vector{set(records, "ada@x", Field::kCeiling, ceiling, path)}; });
  }

  [[nodiscard]] Records in_file() const { return StateFile(path, StateFile::Access::kRead).records(); }

  testing::TempFolder folder;
  std::string path = folder / "state";
  StateStore::Clocks clocks{1'800'000'000, 0};
  std::vector<std::string> log;
  kernels::Workers workers{1};
  std::unique_ptr<kernels::Backend> backend = kernels::make_cpu_backend(workers);
  std::unique_ptr<StateStore> store;
};

TEST_F(Store, ChargesTheTrueTimeThroughJumpsOfTheClock) {
  cycle_after(0);
  store->change("root",
                [&](Records& records) { return lease(records, "ada@x", Field::kCeiling, 5, clocks.wall, 100, path); });
  clocks.wall += kYear;
  EXPECT_EQ(cycle_after(3), 6);
  clocks.wall -= kYear;
  EXPECT_EQ(cycle_after(10), 26);
  EXPECT_EQ(cycle_after(86), 198);
  EXPECT_EQ(in_file().at("ada@x").ceiling, 5);
  cycle_after(1);
  EXPECT_EQ(in_file().at("ada@x").ceiling, std::nullopt);
  EXPECT_THAT(log, ElementsAre(HasSubstr("jumped ahead"), HasSubstr("jumped back")));
}

TEST_F(Store, GoesOnAfterAStartAtAWrongTime) {
  cycle_after(0);
  for (double charged = 0; const std::int64_t error : {kYear, -kYear}) {
    clocks.wall += error;
    start();
    EXPECT_EQ(cycle_after(0), charged);
    EXPECT_EQ(cycle_after(60), charged += 120);
  }
  EXPECT_THAT(log, ElementsAre(HasSubstr("before the present time"), HasSubstr("after the present time")));
}

TEST_F(Store, TakesBackWhatAStartUnderAFastClockHasChargedAndEnded) {
  cycle_after(0);
  store->change("root",
                [&](Records& records) { return lease(records, "ada@x", Field::kCeiling, 5, clocks.wall, 5000, path); });
  for (double charged = 0; const std::int64_t error : {std::int64_t{72'000}, kYear}) {
    clocks.wall += error;
    start();
    cycle_after(1);
    clocks.wall -= error;
    EXPECT_EQ(cycle_after(4), charged += 10);
    EXPECT_EQ(in_file().at("ada@x").ceiling, 5);
    EXPECT_LT(in_file().at("ada@x").real_priority, 0.501);
  }
}

TEST_F(Store, IsNotMadeAnewByAToolWhileItsDaemonMayStillRun) {
  cycle_after(0);
  folder.write("state.lock", "");
  std::filesystem::remove(path);
  EXPECT_EQ(testing::updraft({"userprio", "--state", path, "--create", "-setceil", "eve@x", "1"}).status, 2);
  store->keep_up();
  EXPECT_TRUE(in_file().contains("ada@x"));
}

TEST_F(Store, WritesADamagedFileAnewWithItsHistory) {
  cycle_after(0);
  set_ceiling(3);
  const auto cut = [&] { std::filesystem::resize_file(path, std::filesystem::file_size(path) - 100); };
  const auto empty = [&] { folder.write("state", ""); };
  const auto remove = [&] { std::filesystem::remove(path); };
  for (const auto& damage : std::vector<std::function<void()>>{cut, empty, remove}) {
    cycle_after(60);
    const Records known = store->records();
    log.clear();
    damage();
    store->keep_up();
    EXPECT_EQ(in_file(), known);
    EXPECT_EQ(StateFile(path, StateFile::Access::kRead).history().size(), 1U);
    EXPECT_THAT(log, ElementsAre(HasSubstr("the state is damaged")));
  }
  empty();
  folder.write("state.backup", "nonsense");
  store->keep_up();
  EXPECT_EQ(in_file().at("ada@x").ceiling, 3);
  remove();
  EXPECT_THAT(testing::input_error_of([&] { start(); }), HasSubstr("it is gone"));
}

TEST_F(Store, KeepsEditsAndUsageInForceWhileTheDiskIsFull) {
  cycle_after(0);
  const Records before = in_file();
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{0, usual.rlim_max};
  const sighandler_t handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &full);
  set_ceiling(3);
  const double charged = cycle_after(13);
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(charged, 26);
  EXPECT_EQ(store->records().at("ada@x").ceiling, 3);
  EXPECT_EQ(store->unwritten_for(), 13);
  EXPECT_EQ(in_file(), before);

  ASSERT_EQ(testing::updraft({"userprio", "--state", path, "-setfloor", "ada@x", "1"}).status, 0);
  store->keep_up();
  const accounting::Record stored = in_file().at("ada@x");
  EXPECT_EQ(std::tuple(stored.ceiling, stored.floor, stored.accumulated.weight), std::tuple(3, 1, 26));
  EXPECT_EQ(store->unwritten_for(), std::nullopt);
  EXPECT_THAT(log, AllOf(Contains(HasSubstr("stay in force")), Contains(HasSubstr("up to date again"))));
}

TEST_F(Store, TakesAnEditWhileAnotherProcessHoldsTheLock) {
  cycle_after(0);
  auto other = std::make_unique<StateFile>(path, StateFile::Access::kWrite);
  set_ceiling(3);
  EXPECT_EQ(store->records().at("ada@x").ceiling, 3);
  other.reset();
  store->keep_up();
  EXPECT_EQ(in_file().at("ada@x").ceiling, 3);
}

}  // namespace
}  // namespace updraft::store
