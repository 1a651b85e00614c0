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
    std::vector<std::string> arguments = {
        command,     "--slots", folder.write("slots", pool.slots), "--jobs", folder.write("jobs", pool.jobs),
        "--threads", "1"};
    if (command != std::string_view("match"))
      arguments.insert(arguments.end(), {"--config", folder.write("config", pool.config)});
    EXPECT_EXIT(run_capped(arguments), ExitedWithCode(status), words);
  }

  /// One slot, or one job, that has these lines is named and left out, and the other is matched.
  void expect_left_out(const std::string& lines, const std::string& words) const {
    PoolTexts pool = PoolTexts().add_slots(1, "Requirements = Big").add_slots(1).add_jobs("ada", 2);
    pool.slots.insert(pool.slots.find("\n\n") + 1, lines + '\n');
    expect(pool, 0, "slot s0000 is left out.*" + words + ".*1 match,");
    pool = PoolTexts().add_slots(2).add_jobs("eve", 1, "Requirements = Big").add_jobs("ada", 1);
    pool.jobs.insert(pool.jobs.find("\n\n") + 1, lines + '\n');
    expect(pool, 0, "job 1.0 is left out.*" + words + ".*2.0 +ada.*1 match,");
  }

  TempFolder folder;
};

TEST_F(LimitsDeathTest, LeaveOutAloneAnAdWhoseExpressionIsMalformedOrTooLong) {
  expect_left_out("Big = 1 +", "expected a value");
  expect_left_out("Big = " + repeated("(", 1'000'000), "nests more than 1000 deep");
  expect_left_out("Big = " + repeated("{", 1'000'000), "nests more than 1000 deep");
  expect_left_out("Big = " + repeated("-", 1'000'000) + '1', "nests more than 1000 deep");
  expect_left_out("Big = 1" + repeated("+1", 400'000), "4000");
  expect_left_out("Big = {1" + repeated(",1", 600'000) + '}', "more than 1000000 tokens");
  const PoolTexts pool =
      PoolTexts().add_slots(2).add_jobs("eve", 1, "Rank = (").add_jobs("ada", 1, "JobStatus = )").add_jobs("bo", 1);
  expect(pool, 0, "job 2.0 is left out for its JobStatus.*malformed or oversized ad.*3.0 +bo");
  expect(pool, 0, "no-slot-fits: malformed", "explain");
  expect(pool, 0, "job 1.0 is left out for its Rank.*\n3.0 s0000 0\n3.0 s0001 0\n$", "match");
}

TEST_F(LimitsDeathTest, LeaveOutAloneAnAdThatIsTooLarge) {
  expect_left_out(numbered("A{0} = 1\n", 110'000) + "Big = true", "over 100000 attributes");
  expect_left_out(numbered("A{0} = \"" + std::string(std::size_t{22} << 20U, 'x') + "\"\n", 3) + "Big = true",
                  "larger than 64 MiB");
  const std::string jobs = PoolTexts().add_jobs("ada", 1).jobs;
  expect({R"([{"Requirements": )" + repeated("[", 100'000) + repeated("]", 100'000) + R"(, "Name": "s"}])", jobs}, 0,
         "slot s is left out.*nest more than 100 deep");
  expect({R"(<classads><c><a n="Requirements">)" + repeated("<l>", 100'000) + repeated("</l>", 100'000) +
              R"(</a><a n="Name"><s>s</s></a></c></classads>)",
          jobs},
         0, "slot s is left out.*nest more than 100 deep");
}

TEST_F(LimitsDeathTest, RefuseAnAdWithoutEnd) {
  expect({"[A = \"" + std::string(std::size_t{257} << 20U, 'x')}, 2, "has not ended after 256 MiB");
}

TEST_F(LimitsDeathTest, TakeMemoryOnlyForTheJobsThatHaveAnAttribute) {
  PoolTexts pool = PoolTexts().add_slots(3).add_jobs(
      "eve", 1, numbered("A{0} = 1;", 12'000) + "Requirements = " + numbered("A{0} > 0 && ", 12'000) + "true");
  pool.jobs += numbered(
      "ClusterId = 2\nProcId = {0}\nOwner = \"bo\"\nUser = \"bo@example.org\"\nJobStatus = 1\nB{0} = 1\nRequirements = "
      "Cpus >= B{0}\n\n",
      2000);
  pool.jobs += numbered(
      "ClusterId = 3\nProcId = {0}\nOwner = \"ada\"\nUser = \"ada@example.org\"\nJobStatus = 1\nRequirements = "
      "true\n\n",
      30'000);
  expect(pool, 0, "2002 autoclusters.*eve@example.org +500.00 +0 +1 .*3 matches");
  expect(pool, 0, "rare attributes", "autoclusters");
}

TEST_F(LimitsDeathTest, RefuseAConfigurationWithoutEnd) {
  expect({.config = numbered("A{0} = $(A{1})$(A{1})\n", 50) + "A50 = x\nSLOT_WEIGHT = $(A0)"}, 2,
         "takes over 100000 macros");
  expect({.config = "A = x\n" + repeated("A = $(A)$(A)\n", 60)}, 2, "grows past");
  expect({.config = "include : " + folder / "config"}, 2, "include each other without end");
  expect({.config = "include : /dev/zero"}, 2, "not plain text");
  expect({.config = repeated("# A remark.\n", 6'000'000)}, 2, "larger than 64 MiB");
}

TEST(Ceiling, BelowAWholeMachineIsNotSaidToBeReachedByAUserWhoHoldsNothing) {
  PoolTexts pool;
  pool.add_slots(1, "Cpus = 8; Memory = 65536; PartitionableSlot = true").add_jobs("ada", 9).add_jobs("bob", 9);
  pool.add_record("ada", 500, "Ceiling = 3").add_record("bob", 900, "Ceiling = 5");
  with_cycle(pool, [](const auto&, const auto&, const negotiation::Decisions& decisions) {
    EXPECT_EQ(decisions.rejections.at(1).refusal.cause, negotiation::Cause::kSubmitterLimit);
  });
}

TEST(Limits, LeaveRoomForALongListOfHosts) {
  const std::string hosts = numbered("^node{0}.cluster.example.org$|", 600);
  const Outcome outcome = negotiate(
      PoolTexts().add_slots(3).add_jobs("ada", 3, "Requirements = regexp(\"" + hosts + "^s0001$\", TARGET.Name)"));
  EXPECT_THAT(outcome.matches, ::testing::ElementsAre(::testing::Field(&Match::slot, "s0001")));
}

TEST(Limits, LeaveRoomForAChainOfThousandsOfHosts) {
  const auto slots_for = [](const std::string& link, const std::string& last) {
    std::string slots;
    const std::string chain = numbered(link, 4500) + last;
    const PoolTexts pool = PoolTexts()
                               .add_slots(1, R"(Host = "H7")")
                               .add_slots(1, R"(Host = "h4499")")
                               .add_slots(1, R"(Host = "other")")
                               .add_slots(1, "Host = 7")
                               .add_slots(1);
    for (const Match& match : negotiate(PoolTexts(pool).add_jobs("ada", 5, "Requirements = " + chain)).matches)
      slots += match.slot.back();
    return slots;
  };
  EXPECT_EQ(slots_for(R"(TARGET.Host != "h{0}" && )", "true"), "2");
  EXPECT_EQ(slots_for(R"(TARGET.Host =!= "h{0}" && )", "true"), "0234");
  EXPECT_EQ(slots_for(R"(TARGET.Host == "h{0}" || )", "false"), "01");
  EXPECT_EQ(slots_for(R"(TARGET.Host =?= "h{0}" || )", "false"), "1");
  EXPECT_EQ(slots_for(R"(TARGET.Host != "h{0}" && TARGET.Name != "n{0}" && )", "true"), "2");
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
