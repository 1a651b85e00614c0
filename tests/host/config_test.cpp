#include <gmock/gmock.h>

#include "host/config/reader.hpp"
#include "tests/support/files.hpp"

namespace updraft::config {
namespace {

using ::testing::HasSubstr;

std::string value_of(std::string_view name, std::string_view content) {
  Config config;
  read_config(testing::TempFile(content).path(), config);
  return config.find(name).value_or(Setting{"", "(unset)", {}}).value;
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

TEST(Config, PrefersTheNegotiatorsOwnSetting) {
  EXPECT_EQ(value_of("A", "A = 1\nNEGOTIATOR.A = $(A) 2\nSCHEDD.A = 3"), "1 2");
}

TEST(Config, JoinsLines) {
  EXPECT_EQ(value_of("A", "\xEF\xBB\xBF  A = 1 + \\\r\n  # why \\\r\n  2 + \\\r\n\t3\r\n"), "1 + 2 + 3");
  EXPECT_EQ(value_of("A", "A @=end\n 1 +\n 2\n@end\nB = 3"), "1 +\n2");
}

TEST(Config, RefusesWhatItCannotRead) {
  EXPECT_THAT(error_of("B = 1\nnonsense\n"), HasSubstr(":2: error: this line is not of the form"));
  EXPECT_THAT(error_of("B = $(A)\nA = $(B)\n"), HasSubstr(":2: error: the macros in A refer to each other"));
  EXPECT_THAT(error_of("A @=end\n1\n"), HasSubstr(":1: error: this value never ends"));
}

}  // namespace
}  // namespace updraft::config
