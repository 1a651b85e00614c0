// Files with a wrong clock, a missing end or a repeated slot.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::HasSubstr;

class InputFaults : public ::testing::Test {
 protected:
  Finished run(const PoolTexts& pool, const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments = {"negotiate",
                                          "--slots",
                                          folder.write("slots", pool.slots),
                                          "--jobs",
                                          folder.write("jobs", pool.jobs),
                                          "--config",
                                          folder.write("config", pool.config),
                                          "--threads",
                                          "1"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return updraft(arguments);
  }

  TempFolder folder;
};

/// Calls `visit` with each start of a text that ends at a line's end, within an ad.
template <class Visit>
void for_each_cut(const std::string& text, const Visit& visit) {
  for (std::size_t end = text.find('\n', 1); end + 1 < text.size(); end = text.find('\n', end + 1)) {
    if (text[end - 1] != '\n' && text[end + 1] != '\n') visit(text.substr(0, end + 1));
  }
}

TEST_F(InputFaults, AClockThatIsAheadIsNamedAndDoesNotSetTheTime) {
  const auto at = [](const char* machine, std::int64_t lead) {
    return fmt::format(R"(Machine = "{}"; MyCurrentTime = {})", machine, 1'700'000'000 + lead);
  };
  for (const std::int64_t lead : {kDay / 24, kDay, 365 * kDay}) {
    const PoolTexts pool =
        PoolTexts().add_slots(9, at("wrong", lead)).add_slots(1, at("a", -200)).add_slots(1, at("b", 0));
    const Finished finished = run(pool, {"--json"});
    EXPECT_THAT(finished.out, ::testing::ContainsRegex(R"("now": ?1700000000,)"));
    EXPECT_THAT(finished.err, HasSubstr(fmt::format("the time in slot s0000 is {} s ahead", lead)));
  }
  const PoolTexts schedd_ahead = PoolTexts().add_slots(1, at("a", 0)).add_jobs("ada", 5, "ServerTime = 1700090000");
  EXPECT_THAT(run(schedd_ahead).err, HasSubstr("the time in job 1.0 is 90000 s ahead"));
  EXPECT_EQ(run(PoolTexts().add_slots(1, at("a", -kDay)).add_slots(1, at("b", 0)).add_slots(1, at("c", 9))).err, "");
  const PoolTexts all_ahead =
      PoolTexts().add_slots(1, fmt::format("MyCurrentTime = {}", std::time(nullptr) + 365 * kDay));
  EXPECT_EQ(run(all_ahead, {"--state", folder / "state"}).status, 2);
}

TEST_F(InputFaults, NoCutWithinAnAdGoesUnseen) {
  const std::string slots = content_of("tests/data/formats/slots.long");
  const std::string jobs = content_of("tests/data/formats/jobs.long");
  for_each_cut(slots, [&](const std::string& cut) { EXPECT_THAT(run({cut}).err, HasSubstr("cut off")) << cut.size(); });
  for_each_cut(jobs,
               [&](const std::string& cut) { EXPECT_THAT(run({"", cut}).err, HasSubstr("cut off")) << cut.size(); });
  for (const std::string form : {"legacy", "modular"}) {
    for_each_cut(content_of("tests/data/formats/userprio." + form), [&](const std::string& cut) {
      EXPECT_EQ(updraft({"userprio", "--state", folder / "state", "--import", folder.write("cut", cut)}).status, 2)
          << cut;
    });
  }
}

TEST_F(InputFaults, ALoneMachineWhoseClockIsBehindGivesWayToTheCollector) {
  const PoolTexts pool = PoolTexts().add_slots(1, "MyCurrentTime = 1668464000; LastHeardFrom = 1700000000");
  EXPECT_THAT(run(pool, {"--json"}).out, ::testing::ContainsRegex(R"("now": ?1700000000,)"));
}

TEST_F(InputFaults, NoCutOfOurOwnExportIsImported) {
  const std::string state = folder / "state";
  ASSERT_EQ(updraft({"userprio", "--state", state, "--import", "tests/data/formats/userprio.legacy"}).status, 0);
  ASSERT_EQ(updraft({"userprio", "--state", state, "--export", folder / "log"}).status, 0);
  const std::string log = content_of(folder / "log");
  EXPECT_THAT(log, ::testing::AllOf(HasSubstr("\n105 \n"), ::testing::EndsWith("\n106 \n")));  // As HTCondor reads it.
  for (std::size_t size = log.find("105") + 3; size + 2 < log.size(); size += 97)
    EXPECT_EQ(updraft({"userprio", "--state", state, "--import", folder.write("cut", log.substr(0, size))}).status, 2);
  EXPECT_EQ(updraft({"userprio", "--state", state, "--import", folder / "log"}).status, 0);
}

TEST_F(InputFaults, JsonMayHaveBytesThatAreNotUtf8) {
  const std::string job = R"([{"ClusterId": 1, "ProcId": 0, "JobStatus": 1, "Owner": "ada", "Args": "caf)"
                          "\xE9 \xC3\xA9"
                          R"-(", "Requirements": "\/Expr(Args =?= TARGET.Wanted)\/"}])-";
  const PoolTexts pool = PoolTexts{.jobs = job}.add_slots(1, "Wanted = \"caf\xE9 \xC3\xA9\"");
  EXPECT_THAT(run(pool).out, HasSubstr("1 match"));
}

TEST_F(InputFaults, ASlotPastALimitStillCountsAsUsage) {
  std::string attributes = R"(State = "Claimed"; RemoteUser = "ada@example.org")";
  for (int attribute = 0; attribute <= 100'000; ++attribute) attributes += fmt::format("; A{} = 1", attribute);
  const PoolTexts pool = PoolTexts().add_slots(3).add_slots(1, kHeldByZed).add_slots(1, attributes).add_jobs("ada", 5);
  const std::string ceiling = folder.write("userprio", "Name = \"ada@example.org\"\nPriority = 500\nCeiling = 2\n\n");
  const Finished finished = run(pool, {"--userprio", ceiling});
  EXPECT_THAT(finished.out, HasSubstr("\n1 match"));
  EXPECT_THAT(finished.err, HasSubstr("over 100000 attributes"));
}

TEST_F(InputFaults, AnEmptyFileOfPrioritiesIsRefused) {
  const Finished finished = run(PoolTexts().add_slots(1), {"--userprio", folder.write("userprio", "\n")});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("there are no records in this file"));
}

TEST_F(InputFaults, SlotsOfOneNameCountOnceForEachStartd) {
  PoolTexts pool = PoolTexts().add_jobs("ada", 5);
  for (const char* startd : {"<a>", "<b>", "<a>"})
    pool.add_slots(1, fmt::format(R"(Name = "s"; MyAddress = "<m>"; StartdIpAddr = "{}")", startd));
  const Finished finished = run(pool);
  EXPECT_THAT(finished.out, HasSubstr("2 matches"));
  EXPECT_THAT(finished.err, AllOf(HasSubstr("so both count"), HasSubstr("takes its place")));
}

TEST_F(InputFaults, MauisCapsHoldAndAreNamed) {
  PoolTexts pool = PoolTexts{.config = "UPDRAFT_MAUI_CONFIG = maui.cfg"}.add_slots(10);
  pool.add_jobs("bo", 8, R"(Owner = "bo")").add_jobs("ada", 4, R"(Owner = "ada")");
  folder.write("maui.cfg", "USERCFG[bo] FSTARGET=190^\n");  // Three cores until the next cycle.
  EXPECT_THAT(run(pool).out,
              AllOf(HasSubstr("7 matches"), HasSubstr("fair-share cap USERCFG[bo] FSTARGET=190^ reached")));

  folder.write("maui.cfg", "USERCFG[DEFAULT] FSTARGET=60%\n");
  pool.add_slots(1, R"(State = "Claimed"; RemoteUser = "bo@example.org")");
  EXPECT_THAT(run(pool, {"--state", folder / "state", "--now", "0"}).out, HasSubstr("10 matches"));
  EXPECT_THAT(run(pool, {"--state", folder / "state", "--now", "60"}).out,
              AllOf(HasSubstr("\n4 matches"), HasSubstr("FSTARGET=60% reached")));
}

TEST_F(InputFaults, ATraceMayHaveHeadingsMoreColumnsAndJobsThatFollowOthers) {
  const auto seconds_of = [&](const std::string& trace) {
    const std::string out = updraft({"simulate", "--trace", folder.write("trace", trace), "--cores", "8", "--config",
                                     folder.write("config", ""), "--json"})
                                .out;
    EXPECT_THAT(out, ::testing::ContainsRegex(R"("jobs_completed": ?2,)"));
    return std::stoi(out.substr(out.find(R"("seconds":)") + 10));
  };
  const std::string job = "0\t0\t3600\t2\t-1\t-1\t2\t7200\t-1\t1\t2\t1\t1\t1\t1";
  EXPECT_EQ(
      seconds_of(fmt::format("1 Job\t2 Submit Time\n1\t{0}\t-1\t-1\t{{4,4}} short\n2\t{0}\t-1\t-1\tppn=2\n", job)),
      3600);
  EXPECT_EQ(seconds_of(fmt::format("1\t{0}\t-1\t-1\n2\t{0}\t1\t600\n", job)), 7800);
}

}  // namespace
}  // namespace updraft::testing
