// The daemon's pace, settings and log. tests/live runs the whole between HTCondor's daemons.
#include <gmock/gmock.h>

#include "matchmaker/daemon/collector/resident_pool.hpp"
#include "matchmaker/daemon/process/schedule.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"
#include "tests/support/site.hpp"

namespace updraft::daemon {
namespace {

using std::chrono::seconds;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::site_of;

/// After a cycle from 0 s to 3 s.
class ScheduleAfterACycle : public ::testing::Test {
 protected:
  ScheduleAfterACycle() { schedule.note_cycle({at(0), at(3)}); }

  static Schedule::Time at(double time) {
    return Schedule::Time(std::chrono::milliseconds(std::lround(1e6 + 1e3 * time)));
  }
  Schedule::Time next_cycle(const char* config = "") const { return schedule.next_cycle(site_of(config)->settings); }
  Schedule::Time next_round(const char* config = "") const { return schedule.next_round(site_of(config)->settings); }

  Schedule schedule;
};

TEST_F(ScheduleAfterACycle, KeepsTheIntervalAndTheDelayAndRetriesSoon) {
  EXPECT_LE(Schedule().next_cycle(site_of("")->settings), at(0));
  EXPECT_EQ(next_cycle(), at(60));
  schedule.ask_for_cycle();
  EXPECT_EQ(next_cycle(), at(23));
  for (const int pause : {1, 2, 4, 8, 16, 32, 32}) {
    schedule.note_failed_cycle(at(0));
    EXPECT_EQ(next_cycle(), at(pause));
    EXPECT_EQ(next_round(), Schedule::Time::max());
  }
}

TEST_F(ScheduleAfterACycle, LooksAtThePoolWithinASecondAndRestsAsLongAsARoundTook) {
  EXPECT_EQ(Schedule().next_round(site_of("")->settings), Schedule::Time::max());
  EXPECT_EQ(next_round("UPDRAFT_QUICK_ROUNDS = false"), Schedule::Time::max());
  EXPECT_EQ(next_round(), at(3.4));
  schedule.note_round({at(4), at(4)}, Schedule::Reach::kNoIdleJobs);
  EXPECT_EQ(next_round(), at(4.8));
  schedule.ask_for_round(at(4.1));
  EXPECT_EQ(next_round(), at(4.1));
  schedule.note_round({at(50), at(52)}, Schedule::Reach::kMatches);
  EXPECT_EQ(next_round(), at(54));
  EXPECT_EQ(next_cycle(), at(60));
}

TEST_F(ScheduleAfterACycle, RoundsKeepThePaceThatTheSiteHasSetAndPutOffNoRegularCycle) {
  const char* config = "NEGOTIATOR_CYCLE_DELAY = 20";
  EXPECT_EQ(next_round("NEGOTIATOR_MIN_INTERVAL = 7"), at(7));
  EXPECT_EQ(next_round("NEGOTIATOR_INTERVAL = 5\nNEGOTIATOR_CYCLE_DELAY = 5"), Schedule::Time::max());
  EXPECT_EQ(next_round(config), at(23));
  schedule.note_round({at(23), at(23)}, Schedule::Reach::kCollector);
  EXPECT_EQ(next_round(config), at(23.4));
  schedule.note_round({at(24), at(25)}, Schedule::Reach::kMatches);
  EXPECT_EQ(next_round(config), Schedule::Time::max());
  EXPECT_EQ(next_cycle(config), at(60));
  schedule.ask_for_cycle();
  EXPECT_EQ(next_cycle(config), at(45));
}

TEST_F(ScheduleAfterACycle, AFailedRoundAsksForACycle) {
  schedule.note_failed_round(at(30));
  EXPECT_LE(next_cycle(), at(30));
}

TEST(QueryPace, TakesATenthOfTheTimeAndSavesUpForTenSeconds) {
  constexpr std::chrono::milliseconds kCost{250};
  const QueryPace::Time start(seconds(1000));
  QueryPace pace;
  Duration spent{};
  for (QueryPace::Time now = start; now < start + seconds(100); now += kCost) {
    if (!pace.allows(now)) continue;
    pace.spend(kCost, now + kCost);
    spent += kCost;
  }
  EXPECT_EQ(spent, seconds(11));
}

TEST(QueryPace, ForgivesOneStallButNotAHabit) {
  const QueryPace::Time start(seconds(1000));
  QueryPace pace;
  pace.spend(seconds(50), start);
  EXPECT_TRUE(pace.allows(start));
  pace.spend(seconds(5), start + seconds(60));
  EXPECT_EQ(pace.next(), start + seconds(95));
}

TEST(SlotPace, RestsByWhatAReadingCostsAndLongerWhileALargePoolStandsStill) {
  using enum SlotPace::Reading;
  const SlotPace::Time start(seconds(1000));
  const auto at = [&](int milliseconds) { return start + std::chrono::milliseconds(milliseconds); };
  SlotPace pace;
  EXPECT_EQ(pace.reading_for(Occasion::kCycle, start), kAfresh);
  pace.note(kAfresh, {.has_moved = true, .was_read_afresh = true}, at(0), at(1000));
  EXPECT_EQ(pace.reading_for(Occasion::kCycle, at(15'999)), kChanges);
  EXPECT_EQ(pace.reading_for(Occasion::kCycle, at(16'000)), kRollCall);
  EXPECT_EQ(pace.reading_for(Occasion::kCycle, at(301'000)), kAfresh);
  EXPECT_EQ(pace.reading_for(Occasion::kQuickRound, at(301'000)), kRollCall);
  pace.note(kChanges, {}, at(100'000), at(100'050));
  EXPECT_EQ(pace.next_look(), at(100'650));
  pace.note(kChanges, {}, at(100'000), at(100'200));
  EXPECT_EQ(pace.next_look(), at(100'800));
  pace.note(kChanges, {}, at(100'000), at(100'200));
  EXPECT_EQ(pace.next_look(), at(110'200));
  pace.note(kChanges, {.has_moved = true}, at(100'000), at(100'200));
  EXPECT_EQ(pace.next_look(), at(102'600));
}

TEST(Settings, KeepTheStateOutsideTheSpoolAndMetricsOff) {
  EXPECT_EQ(state_path(testing::pool_config("SPOOL = /var/spool/condor/")), "/var/spool/condor-updraft/negotiator.db");
  EXPECT_FALSE(site_of("")->settings.metrics);
  EXPECT_EQ(site_of("UPDRAFT_METRICS_PORT = 9000")->settings.metrics.value_or(cedar::Endpoint()).ip, "127.0.0.1");
}

TEST(Settings, NameWhatTheDaemonDoesNotDoAndTakeOnlyAttributesThatParse) {
  EXPECT_THAT(unsupported_in(testing::pool_config("NEGOTIATOR_INFORM_STARTD = false")), ::testing::IsEmpty());
  for (const std::string knob : {"NEGOTIATOR_INFORM_STARTD", "TCP_FORWARDING_HOST", "DAEMON_SHUTDOWN", "CCB_ADDRESS"}) {
    EXPECT_THAT(unsupported_in(testing::pool_config(knob + " = true")),
                ElementsAre(::testing::Field(&base::Diagnostic::cause, HasSubstr(knob + " is not supported"))));
  }
  EXPECT_THAT(site_of("NEGOTIATOR_ATTRS = Site, Unset, Bad\nSite = \"north\"\nBad = 1 +")->settings.own_attributes,
              ElementsAre(std::pair<const std::string, std::string>("Site", "\"north\"")));
}

TEST(Log, KeepsEachMessageOnOneLineAndRotates) {
  const testing::TempFolder folder;
  Log log({folder / "Log", 100});
  log.say("{}", "ada\n01/01/27 00:00:00 forged");
  EXPECT_THAT(testing::content_of(folder / "Log"), HasSubstr(R"(ada\x0A01/01/27)"));
  log.say("{:100}", "long");
  log.say("last");
  EXPECT_THAT(testing::content_of(folder / "Log.old"), HasSubstr("long"));
  EXPECT_THAT(testing::content_of(folder / "Log"), ::testing::MatchesRegex("[0-9/]{8} [0-9:]{8} last\n"));
}

}  // namespace
}  // namespace updraft::daemon
