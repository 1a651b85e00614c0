// Input that is far too large, in a process with a cap on its memory and its time.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <iostream>

#include "tests/support/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::ExitedWithCode;

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  text.reserve(piece.size() * count);
  for (; count > 0; --count) text += piece;
  return text;
}

/// `pattern` with each number below `count` for its `{0}`, and the next for its `{1}`.
std::string numbered(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t number = 0; number < count; ++number) text += fmt::format(fmt::runtime(pattern), number, number + 1);
  return text;
}

/// The caps are far above what a refusal takes, and far below what going on would.
[[noreturn]] void run_capped(const std::vector<std::string>& arguments) {
  const rlimit seconds{60, 60};
  ::setrlimit(RLIMIT_CPU, &seconds);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They reserve terabytes.
  const rlimit bytes{rlim_t{1} << 30U, rlim_t{1} << 30U};
  ::setrlimit(RLIMIT_DATA, &bytes);
#endif
  const Finished finished = updraft(arguments);
  std::cerr << finished.err << finished.out;
  std::_Exit(finished.status);
}

class LimitsDeathTest : public ::testing::Test {
 protected:
  void expect(const PoolTexts& pool, int status, const std::string& words, const char* command = "negotiate") const {
    const std::vector<std::string> arguments = {command,
                                                "--slots",
                                                folder.write("slots", pool.slots),
                                                "--jobs",
                                                folder.write("jobs", pool.jobs),
                                                "--config",
                                                folder.write("config", pool.config),
                                                "--threads",
                                                "1"};
    EXPECT_EXIT(run_capped(arguments), ExitedWithCode(status), words);
  }

  void expect_refusal_of_slot(const std::string& lines, const std::string& words) const {
    PoolTexts pool = PoolTexts().add_slots(1, "Requirements = Big").add_jobs("ada", 1);
    pool.slots.insert(0, lines + '\n');
    expect(pool, 2, words);
  }

  TempFolder folder;
};

TEST_F(LimitsDeathTest, RefuseAnExpressionThatIsTooDeepOrTooLong) {
  expect_refusal_of_slot("Big = " + repeated("(", 1'000'000), "nests more than 1000 deep");
  expect_refusal_of_slot("Big = " + repeated("{", 1'000'000), "nests more than 1000 deep");
  expect_refusal_of_slot("Big = " + repeated("-", 1'000'000) + '1', "nests more than 1000 deep");
  expect_refusal_of_slot("Big = 1" + repeated("+1", 400'000), "4000");
  expect_refusal_of_slot("Big = {1" + repeated(",1", 8'000'000) + '}', "more than 1000000 tokens");
}

TEST_F(LimitsDeathTest, RefuseAnAdThatIsTooLarge) {
  expect_refusal_of_slot(repeated("A = 1\n", 12'000'000), "larger than 64 MiB");
  expect_refusal_of_slot(numbered("A{0} = 1\n", 200'000), "over 100000 names");
  expect_refusal_of_slot(numbered("A{0} = \"" + std::string(std::size_t{15} << 20U, 'x') + "\"\n", 5),
                         "larger than 64 MiB");
  expect({R"([{"A": )" + repeated("[", 100'000) + repeated("]", 100'000) + "}]"}, 2, "nest more than 100 deep");
  expect({R"(<classads><c><a n="A">)" + repeated("<l>", 100'000) + repeated("</l>", 100'000) + "</a></c></classads>"},
         2, "nest more than 100 deep");
}

TEST_F(LimitsDeathTest, RefuseAConfigurationWithoutEnd) {
  expect({.config = numbered("A{0} = $(A{1})$(A{1})\n", 50) + "A50 = x\nSLOT_WEIGHT = $(A0)"}, 2,
         "takes over 100000 macros");
  expect({.config = "A = x\n" + repeated("A = $(A)$(A)\n", 60)}, 2, "grows past");
  expect({.config = "include : " + folder / "config"}, 2, "include each other without end");
  expect({.config = "include : /dev/zero"}, 2, "not plain text");
  expect({.config = repeated("# A remark.\n", 6'000'000)}, 2, "larger than 64 MiB");
}

TEST(Limits, LeaveRoomForALongListOfHosts) {
  const std::string hosts = numbered("^node{0}.cluster.example.org$|", 600);
  const Outcome outcome = negotiate(
      PoolTexts().add_slots(3).add_jobs("ada", 3, "Requirements = regexp(\"" + hosts + "^s0001$\", TARGET.Name)"));
  EXPECT_THAT(outcome.matches, ::testing::ElementsAre(::testing::Field(&Match::slot, "s0001")));
}

TEST_F(LimitsDeathTest, FailOnlyTheMatchOfARunawayJob) {
  PoolTexts slots;
  for (int slot = 0; slot < 5000; ++slot)
    slots.add_slots(1, fmt::format("Memory = {}; Requirements = TARGET.Size =!= Memory || true", slot));
  const std::string doubling = numbered("A{0} = A{1} + A{1};", 60) + "A60 = TARGET.Memory;";
  for (
      const std::string& runaway : std::vector<std::string>{
          doubling + "Requirements = A0 > 0", doubling + "Size = A0", doubling + "Rank = A0",
          numbered("A{0} = strcat(A{1}, A{1});", 60) + "A60 = TARGET.Name; Requirements = size(A0) > 0",
          R"(Requirements = Memory > 7 && Memory < 99 && regexp("(a+)+$", strcat("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", TARGET.Name)))"}) {
    const PoolTexts pool = PoolTexts(slots).add_jobs("eve", 2, runaway).add_jobs("ada", 3);
    expect(pool, 0, "of job 1.0 takes over 50000 steps.*runaway expression.*3 matches");
    expect(pool, 0, "no-slot-fits: runaway expression", "explain");
  }
  expect(PoolTexts(slots).add_jobs("eve", 1, "Requirements = A; A = B; B = A").add_jobs("ada", 3), 0,
         "Requirements of job 1.0 refers to itself.*3 matches");
}

}  // namespace
}  // namespace updraft::testing
