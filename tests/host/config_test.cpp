#include <gmock/gmock.h>

#include <filesystem>

#include "host/config/reader.hpp"
#include "tests/support/files.hpp"

namespace updraft::config {
namespace {

using ::testing::HasSubstr;

std::string value_in(const std::string& path, std::string_view name, Config config = Config(),
                     Commands commands = Commands::kRefuse) {
  base::Diagnostics warnings;
  Reader reader(config, warnings, commands);
  reader.read_root(path);
  reader.read_environment();
  return config.find(name).value_or(Setting{"", "(unset)", {}}).value;
}

std::string value_of(std::string_view name, std::string_view content, Config config = Config()) {
  return value_in(testing::TempFile(content).path(), name, std::move(config));
}

std::string error_of(std::string_view content) {
  return testing::input_error_of([&] { return value_of("A", content); });
}

TEST(Config, ExpandsMacrosWhenTheyAreRead) {
  EXPECT_EQ(value_of("a", "A = $(b) + $(C:7) + $(D)1\nB = 1\nB = 2"), "2 + 7 + 1");
  EXPECT_EQ(value_of("A", "A = x\nA = $(A), y\nA = w, $(a)"), "w, x, y");
  EXPECT_EQ(value_of("A", "A = $$(Memory) costs $5 (or more)"), "$$(Memory) costs $5 (or more)");
  EXPECT_EQ(value_of("A", "A = 1\nA ="), "(unset)");
}

TEST(Config, KnowsWhatTheSecurityTemplatesAsk) {
  EXPECT_EQ(value_of("SEC_DEFAULT_ENCRYPTION", "use security:recommended_v9_0"), "required");
  EXPECT_EQ(value_of("ALLOW_ADMINISTRATOR", "use security:recommended_v9_0"), "condor@* condor_pool@* root@*");
  EXPECT_EQ(value_of("ALLOW_ADMINISTRATOR", "use security : strong, recommended_v9_0(htc, ann@*, bo@*)"),
            "htc@* condor_pool@* ann@*, bo@*");
  EXPECT_EQ(value_of("ALLOW_NEGOTIATOR", "CONDOR_HOST = cm\nuse role:get_htcondor_central_manager"), "condor@cm");
  EXPECT_EQ(value_of("ALLOW_DAEMON", "use security:recommended(htc)"), "htc@* condor@password");
  EXPECT_EQ(value_of("SEC_READ_ENCRYPTION", "use security:recommended_v24_0"), "(unset)");
  const std::string newer = "UPDRAFT_CONDOR_VERSION = 24.0.1\nuse role:get_htcondor_submit";
  EXPECT_EQ(value_of("ALLOW_NEGOTIATOR", newer), "condor@* condor@password");
  EXPECT_EQ(value_of("SEC_READ_AUTHENTICATION_METHODS", newer), "FS IDTOKENS, ANONYMOUS");
}

TEST(Config, TestsTheVersionThatIsInstalledUnlessAnotherIsNamed) {
  const testing::TempFolder release;
  std::filesystem::create_directory(release / "lib64");
  release.write("lib64/libcondor_utils_24_0_13.so", "");
  release.write("lib64/libcondor_utils_old.so", "");
  const std::string installed = "RELEASE_DIR = " + release / "" + '\n';
  const std::string test = "if version >= 25.0\nA = 25\nelif version == 24.0\nA = $(CONDOR_VERSION)\nendif";
  EXPECT_EQ(value_of("A", installed + test), "24.0.13");
  EXPECT_EQ(value_of("A", "UPDRAFT_CONDOR_VERSION = 25.14.1\n" + installed + test), "25");
  EXPECT_EQ(value_of("A", installed + test, Config("", {{"_CONDOR_UPDRAFT_CONDOR_VERSION", "23.9.6"}})), "(unset)");
  EXPECT_THAT(error_of("UPDRAFT_CONDOR_VERSION = 25\n" + test), HasSubstr("is not a version"));
}

TEST(Config, PrefersTheNegotiatorsOwnSetting) {
  EXPECT_EQ(value_of("A", "A = 1\nNEGOTIATOR.A = $(A) 2\nSCHEDD.A = 3"), "1 2");
}

TEST(Config, PrefersTheLocalNameToTheSubsystem) {
  const char* content = "A = 1\nsecond.A = 2\nNEGOTIATOR.A = 3\nB = $(A)";
  EXPECT_EQ(value_of("B", content, Config("SECOND")), "2");
  EXPECT_EQ(value_of("B", content, Config("third")), "3");
}

TEST(Config, ReadsTheEnvironmentLast) {
  const Environment environment{{"_CONDOR_a", "$(A) 2"}, {"_condor_B", "3"}, {"HOME", "/home/ada"}};
  EXPECT_EQ(value_of("C", "A = 1\nC = $(A) $(B) $ENV(HOME)", Config("", environment)), "1 2 3 /home/ada");
}

// Each value is the one that condor_config_val 23.9.6 prints.
TEST(Config, HasHTCondorsLanguage) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"B = 6 * 7\nA = $INT(B) $INT(B,%04d) $REAL(B,%.1f)", "42 0042 42.0"},
      {"B = abcdef\nA = $SUBSTR(B,2) $SUBSTR(B,1,-2) $SUBSTR(B,-2,1)", "cdef bcd e"},
      {"B = x, y, z\nA = $CHOICE(1,B) $CHOICE(2,p,q,r)", "y r"},
      {"B = /a/b/c.tar.gz\nA = $Fp(B) $Fn(B) $Fx(B) $Fd(B) $Fqnx(B)", R"x(/a/b/ c.tar .gz b/ "c.tar.gz")x"},
      {"B = strcat(\"x\", 1 + 1)\nA = $STRING(B) $EVAL(2 * 4)", "x2 8"},
      {"B = C\nC = 5\nA = $($(B)) $(D:$(C)) $(DOLLAR)(B)", "5 5 $(B)"},
      {"if defined B\nA = 1\nelif version >= 8.1.6\nA = 2\nelse\nA = 3\nendif", "2"},
      {"use POLICY : Always_Run_Jobs\nA = $(NEGOTIATOR_CONSIDER_PREEMPTION)", "False"},
      {"B = no\nif ! $(B)\nif version < 9.0\nA = 1\nelse\nA = 2\nendif\nendif", "2"},
      {"A = 1 # no comment\n[section]\nB : 2", "1 # no comment"},
  };
  for (const auto& [content, value] : cases) EXPECT_EQ(value_of("A", content), value) << content;
}

TEST(Config, ReadsIncludedAndLocalFilesInHTCondorsOrder) {
  const testing::TempFolder folder;
  for (const char* name : {"d/20", "d/10", "d/30~", "d/.40", "local", "part"})
    folder.write(name, "A = $(A) " + std::string(name));
  const std::string root = folder.write("root", "HERE = " + folder / "" + R"(
      LOCAL_CONFIG_FILE = $(HERE)local
      LOCAL_CONFIG_DIR = $(HERE)d
      LOCAL_CONFIG_DIR_EXCLUDE_REGEXP = ^\.|~$
      include : $(HERE)part
      include ifexist : $(HERE)missing
      A = $(A) root)");
  EXPECT_EQ(value_in(root, "A"), "part root d/10 d/20 local");
  EXPECT_EQ(find_root({{"CONDOR_CONFIG", root}}), root);
}

TEST(Config, FollowsNoLocalFilesFromADump) {
  EXPECT_EQ(value_of("A", "# Configuration from machine: cm\n\nA = 1\nLOCAL_CONFIG_FILE = /no/such"), "1");
  EXPECT_THAT(error_of("# Configuration from our repository\nLOCAL_CONFIG_FILE = /no/such"),
              HasSubstr(":2: error: this names /no/such"));
}

TEST(Config, RunsCommandsOnlyWhenAsked) {
  const testing::TempFile file("include command : /bin/echo A = 7");
  EXPECT_EQ(value_in(file.path(), "A", Config(), Commands::kRun), "7");
  EXPECT_THAT(testing::input_error_of([&] { return value_in(file.path(), "A"); }), HasSubstr("--run-config-commands"));
}

TEST(Config, JoinsLines) {
  EXPECT_EQ(value_of("A", "\xEF\xBB\xBF  A = 1 + \\\r\n  # why \\\r\n  2 + \\\r\n\t3\r\n"), "1 + 2 + 3");
  EXPECT_EQ(value_of("A", "A @=end\n 1 +\n 2\n@end\nB = 3"), "1 +\n2");
}

TEST(Config, RefusesWhatItCannotRead) {
  EXPECT_THAT(error_of("B = 1\nnonsense\n"), HasSubstr(":2: error: this line is not of the form"));
  EXPECT_THAT(error_of("B = $(A)\nA = $(B)\n"), HasSubstr(":2: error: cannot expand A: its macros refer"));
  EXPECT_THAT(error_of("if true\nA = 1\n"), HasSubstr("endif"));
  EXPECT_THAT(error_of("use NONSENSE : x\n"), HasSubstr(":1: error:"));
  EXPECT_THAT(error_of("error : stop here\n"), HasSubstr("stop here"));
  const testing::TempFolder folder;
  const std::string loop = folder.write("loop", "include : " + folder / "loop");
  EXPECT_THAT(testing::input_error_of([&] { return value_in(loop, "A"); }), HasSubstr(":1: error:"));
  EXPECT_THAT(error_of("A @=end\n1\n"), HasSubstr(":1: error: this value never ends"));
}

}  // namespace
}  // namespace updraft::config
