#include <gmock/gmock.h>

#include "matchmaker/policy/catalogue.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"

namespace updraft::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

Finished config(std::string_view content, std::vector<std::string> arguments = {}) {
  const TempFile file(content);
  arguments.insert(arguments.begin(), {"config", "--config", file.path()});
  return updraft(arguments);
}

TEST(ConfigCommand, PrintsOneValueAsHTCondorDoes) {
  EXPECT_EQ(config("PRIORITY_HALFLIFE = $(HOUR)", {"priority_halflife"}).out, "3600\n");
  EXPECT_EQ(config("", {"DEFAULT_PRIO_FACTOR"}).out, "1000\n");
  EXPECT_EQ(config("NEGOTIATOR_USE_WEIGHTED_DEMAND = True", {"NEGOTIATOR_USE_WEIGHTED_DEMAND"}).out, "true\n");
  EXPECT_EQ(config("SUBSYSTEM = TOOL", {"SUBSYSTEM"}).out, "NEGOTIATOR\n");
  EXPECT_EQ(config("", {"GROUP_QUOTA_nobody"}).status, 1);
  EXPECT_EQ(config("# Old line ends\rA = 1\rB = 2\r", {"A"}).out, "1\n");
}

TEST(ConfigCommand, ReadsPersistentSettingsLast) {
  const TempFolder folder;
  folder.write(".config.NEGOTIATOR", "RUNTIME_CONFIG_ADMIN = A");
  folder.write(".config.NEGOTIATOR.A", "A = 50");
  const std::string content = "A = 5\nPERSISTENT_CONFIG_DIR = " + folder / "";
  EXPECT_EQ(config(content, {"A"}).out, "5\n");
  EXPECT_EQ(config(content + "\nENABLE_PERSISTENT_CONFIG = true", {"A"}).out, "50\n");
}

TEST(ConfigCommand, NamesMisspeltKnobsAndUndefinedMacros) {
  EXPECT_THAT(config("NEGOTIATOR_SLOT_CONSTRANT = true").err, HasSubstr("but NEGOTIATOR_SLOT_CONSTRAINT is"));
  EXPECT_THAT(config(R"x(NEGOTIATOR_PRE_JOB_RANK = Arch == "$(ARCH)")x").err, HasSubstr("uses $(ARCH)"));
  EXPECT_EQ(config("use POLICY : Desktop\nPREEMPTION_REQUIREMENTS = $(ActivationTimer) > $(HOUR) $(MORE:)").err, "");
}

TEST(ConfigCommand, ListsTheNegotiatorsKnobsAndWhereTheyAreSet) {
  const Finished run = config("START = true\nPRIORITY_HALFLIFE = 60\nALLOW_PSLOT_PREEMPTION = true");
  EXPECT_THAT(run.out, AllOf(ContainsRegex("PRIORITY_HALFLIFE +yes +[^ ]*:2 +60"),
                             ContainsRegex("ALLOW_PSLOT_PREEMPTION +NO "), Not(HasSubstr("START"))));
}

TEST(ConfigCommand, DoesNotVouchForAKnobThatItDoesNotKnow) {
  EXPECT_THAT(config("NEGOTIATOR_NOVELTY = 1\nNEGOTIATOR_INTERVAL = 9").out,
              AllOf(ContainsRegex("NEGOTIATOR_NOVELTY +not known"), ContainsRegex("NEGOTIATOR_INTERVAL +yes")));
  EXPECT_THAT(config("GROUP_NAMES = a\nGROUP_QUOTA_DYNAMIC_a = 2").err, HasSubstr("must be at most 1"));
}

TEST(Knobs, AllThatBearOnMatchesAreInTheManual) {
  const std::string manual = content_of("docs/configuration.md");
  for (const policy::Knob& knob : policy::all_knobs()) {
    if (knob.support != policy::Support::kHonoured && knob.support != policy::Support::kNotHonoured) continue;
    std::string_view name = knob.pattern;
    if (name.starts_with('*')) name.remove_prefix(1);
    if (name.ends_with("_*")) name.remove_suffix(2);
    EXPECT_NE(manual.find(name), std::string::npos) << knob.pattern;
  }
}

TEST(ConfigCommand, PointsOutLikelyMistakes) {
  EXPECT_THAT(config("GROUP_NAMES = a,\xC2\xA0"
                     "b")
                  .err,
              HasSubstr("no-break space"));
  const TempFile records("Name = \"ada@x\"\nPriority = 500\nPriorityFactor = 1000\nCeiling = 3\nFloor = 8\n");
  const Finished run = config("GROUP_NAMES = bio, Geo, GEO\nGROUP_QUOTA_boi = 4", {"--userprio", records.path()});
  EXPECT_THAT(run.err, AllOf(HasSubstr("GROUP_QUOTA_boi"), HasSubstr("GEO"), ContainsRegex("floor.*ceiling")));
}

TEST(NegotiateCommand, NamesAKnobThatItDoesNotHonour) {
  const TempFile empty("");
  const TempFile file("\nALLOW_PSLOT_PREEMPTION = true");
  EXPECT_THAT(updraft({"negotiate", "--slots", empty.path(), "--jobs", empty.path(), "--config", file.path()}).err,
              ContainsRegex(":2: warning: .*ALLOW_PSLOT_PREEMPTION"));
}

TEST(ConfigCommand, NamesTheSettingThatMakesAScheddOf2514TellOfNewUsers) {
  const auto advises = [](const std::string& config) {
    const TempFile file(config);
    return updraft({"config", "--config", file.path()}).out.find("SCHEDD_INTERVAL = 10") != std::string::npos;
  };
  EXPECT_TRUE(advises("UPDRAFT_CONDOR_VERSION = 25.14.1"));
  EXPECT_FALSE(advises("UPDRAFT_CONDOR_VERSION = 25.14.1\nSCHEDD_INTERVAL = 30"));
  EXPECT_FALSE(advises("UPDRAFT_CONDOR_VERSION = 25.0.13"));
}

}  // namespace
}  // namespace updraft::testing
