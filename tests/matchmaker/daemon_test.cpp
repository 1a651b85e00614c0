// The daemon's pace, settings and log. tests/live runs the whole between HTCondor's daemons.
#include <gmock/gmock.h>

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

/// Cycles that take no time, and that all ask for a follow-up, are due at these seconds.
void expect_cycles_at(const char* config, std::initializer_list<int> times) {
  const Settings settings = site_of(config)->settings;
  const Schedule::Time start(seconds(1000));
  Schedule schedule;
  for (const int elapsed : times) {
    if (elapsed > 0) {
      EXPECT_EQ(schedule.next(settings), start + seconds(elapsed));
    }
    schedule.note_cycle(settings, start + seconds(elapsed), start + seconds(elapsed), true);
  }
}

TEST(Schedule, FollowsUpAFewTimesAndKeepsThePace) { expect_cycles_at("", {0, 2, 4, 6, 8, 10, 12, 60, 62}); }

TEST(Schedule, FollowsUpNoSoonerThanTheSiteAllows) { expect_cycles_at("NEGOTIATOR_CYCLE_DELAY = 25", {0, 25, 50, 75}); }

TEST(Schedule, KeepsTheIntervalAndTheDelayAndRetriesSoon) {
  const Settings settings = site_of("")->settings;
  const Schedule::Time start(seconds(1000));
  Schedule schedule;
  EXPECT_LE(schedule.next(settings), start);
  schedule.note_cycle(settings, start, start + seconds(3));
  EXPECT_EQ(schedule.next(settings), start + seconds(60));
  schedule.ask_for_cycle();
  EXPECT_EQ(schedule.next(settings), start + seconds(23));
  for (const int pause : {1, 2, 4, 8, 16, 32, 32}) {
    schedule.note_failure(start);
    EXPECT_EQ(schedule.next(settings), start + seconds(pause));
  }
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
