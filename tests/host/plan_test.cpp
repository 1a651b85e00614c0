// That the shapes of real pools stay cheap. Whether the results are right is for the property tests.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "host/plan/autocluster/autoclusters.hpp"
#include "host/plan/engine/best_matches.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "tests/support/files.hpp"

namespace updraft::plan {
namespace {

/// `count` ads, in which "{0}" is the ad's number and "{1}" that modulo 3.
ads::AdList numbered(std::string_view pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i % 3) + "\n\n";
  return testing::read_text(text);
}

std::size_t count_autoclusters(std::string_view job, std::string_view slot, const Significance& significance = {}) {
  kernels::Workers workers(2);
  return autoclusters({numbered(job, 30), numbered(slot, 4), classad::Epoch{0}}, plain_match(), significance, workers)
      .classes.size();
}

constexpr std::string_view kJob =
    "Requirements = true\nRank = 0\nUnique = {0}\nSize = {1}\nKey = \"Size\"\nTwice = 2 * Size";

TEST(Autoclusters, SplitOnlyByWhatIsRead) {
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = true\nUnused = Unique"), 1U);
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = Start\nStart = Twice < {0}"), 3U);
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = Unique > 1\nUnique = {0}"), 1U);
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = TARGET.Unique > 1"), 30U);
}

TEST(Autoclusters, IgnoreDeadBranches) {
  EXPECT_EQ(
      count_autoclusters(kJob, "Requirements = ifThenElse(Size =?= undefined || Catalogs =?= undefined, 1, Unique)"),
      3U);
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = Strict && size(TARGET) > 3\nStrict = false"), 1U);
}

TEST(Autoclusters, FollowComputedNames) {
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = TARGET[Key] > 1"), 3U);
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = eval(strcat(\"Slot\", Id))\nId = {0}\nSlot1 = Size"), 3U);
  EXPECT_EQ(count_autoclusters(
                kJob, "Requirements = sum(evalInEachContext(TARGET[Scope] > 0, L))\nL = {{[Scope = \"Size\"]}}"),
            3U);
}

TEST(Autoclusters, LetOneJobsReferencesSplitNoOthers) {
  const ads::AdList jobs = testing::read_text(
      "Requirements = true\nX = 1\n\nRequirements = true\nX = 2\n\nRequirements = X > 0\nX = 1\n\nRequirements = X > "
      "0\nX = 2\n");
  kernels::Workers workers(2);
  EXPECT_EQ(autoclusters({jobs, numbered("Requirements = true", 1), classad::Epoch{0}}, plain_match(), {}, workers)
                .classes.class_of(),
            (std::vector<std::uint32_t>{0, 0, 1, 2}));
}

TEST(Autoclusters, HonourAddedAndRemovedAttributes) {
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = true", {{"twice"}, {}}), 3U);
  EXPECT_EQ(count_autoclusters(kJob, "Requirements = Unique + Size", {{}, {"UNIQUE"}}), 3U);
}

struct Cost {
  std::size_t programs;
  std::size_t instructions;
  std::size_t table_cells;
  std::size_t reference_pairs;
};

Cost cost_of(std::string_view job, std::string_view slot) {
  kernels::Workers workers(1);
  const auto backend = kernels::make_cpu_backend(workers);
  const ads::AdList jobs = numbered(job, 300);
  const ads::AdList slots = numbered(slot, 300);
  Matrix matrix({jobs, slots, classad::Epoch{0}}, plain_match(), {*backend, workers, {.cells_in_a_table = 1000}});
  EXPECT_EQ(best_matches(matrix, ads::all_indices(jobs.size()), 1).size(), jobs.size());
  const kernels::Problem& problem = matrix.plan().problem;
  return {problem.programs.size(), problem.instructions.size(), problem.tables.size(), matrix.reference_pairs()};
}

TEST(Plan, RunsCleanNumbersWithoutTestsOfType) {
  const Cost cost = cost_of("Requirements = Work / KFlops < Hours * 3600\nWork = 7{0}000000000",
                            "Requirements = true\nKFlops = 1{0}000\nHours = 1{0}00");
  EXPECT_EQ(cost.instructions, 2U);
  EXPECT_EQ(cost.reference_pairs, 0U);
}

TEST(Plan, GivesOneProgramToTextsOfOneShape) {
  const Cost of_jobs = cost_of("Requirements = TARGET.Machine =!= \"e{0}\" && Memory > {0}\nRank = -(Memory - {0})",
                               "Requirements = true\nMachine = \"e{0}\"\nMemory = {0}");
  EXPECT_EQ(of_jobs.programs, 3U);
  const Cost of_slots =
      cost_of("Requirements = true\nOwner = \"u{0}\"", "Requirements = Start\nStart = Owner == \"U{0}\"");
  EXPECT_EQ(of_slots.instructions, 1U);
  EXPECT_EQ(of_jobs.table_cells + of_slots.table_cells + of_jobs.reference_pairs + of_slots.reference_pairs, 0U);
}

TEST(Plan, TabulatesFunctionsOverTheirDistinctInputs) {
  constexpr std::string_view kSlot =
      "Requirements = true\nSite = \"s{1}\"\nMemory = {0}\nAvailableGPUs = {{G0}}\nG0 = [Capability = {1}]";
  for (const std::string clause : {"stringListMember(Site, Wanted)", "regexp(Wanted, Site)",
                                   "stringListsIntersect(toUpper(Site), toUpper(Wanted))",
                                   "countMatches(MY.Require, TARGET.AvailableGPUs) >= 1", "Site >= Wanted"}) {
    const Cost cost = cost_of(
        "Wanted = \"s{1}\"\nSize = {0}\nRequire = Capability >= {1}\nRequirements = Memory > Size || " + clause, kSlot);
    EXPECT_EQ(cost.reference_pairs, 0U) << clause;
    EXPECT_THAT(cost.table_cells, ::testing::AnyOf(9U, 3 + kernels::kWordsBehindBits)) << clause;  // Numbers, or bits.
  }
}

TEST(Plan, LeavesToTheReferenceEvaluatorOnlyThePairsThatSurviveTheRest) {
  const Cost cost = cost_of("Requirements = strcmp(Size, Memory) == 0 && Size == Memory\nSize = {0}",
                            "Requirements = true\nMemory = {0}");
  EXPECT_EQ(cost.reference_pairs, 300U);
}

}  // namespace
}  // namespace updraft::plan
