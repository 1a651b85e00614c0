#include "matchmaker/accounting/accountant.hpp"

#include <gmock/gmock.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace updraft::accounting {
namespace {

using ::testing::HasSubstr;

constexpr double kHalfLife = 86400;

double usual_factor(std::string_view /*name*/) { return 1000; }

Records read(const std::string& path) {
  base::Diagnostics warnings;
  return read_condor_records(path, usual_factor, warnings);
}

class Accountant : public ::testing::Test {
 protected:
  const Record& cycle(std::int64_t now, double in_use) {
    const std::array observed{Observation{.name = "ada", .in_use = {in_use, in_use}}};
    advance(records, observed, now, kHalfLife, usual_factor, *backend);
    return records.at("ada");
  }

  kernels::Workers workers{1};
  std::unique_ptr<kernels::Backend> backend = kernels::make_cpu_backend(workers);
  Records records;
};

TEST_F(Accountant, HalvesAnIdlePriorityInAHalfLifeHoweverThatIsCut) {
  testing::Dice dice(1);
  for (int round = 0; round < 50; ++round) {
    records = {{"ada", {.real_priority = 640, .updated = 0}}};
    const auto longest = dice.pick<std::size_t>({60, 3000, 100000});
    for (std::int64_t now = 0; now < 86400; now += static_cast<std::int64_t>(dice.below(longest))) cycle(now, 0);
    EXPECT_NEAR(cycle(86400, 0).real_priority, 320, 1e-8);
  }
}

TEST_F(Accountant, ChargesWhatWasHeldSinceTheLastCycle) {
  EXPECT_EQ(cycle(0, 100).effective_priority(), 500);
  const Record& record = cycle(86400, 7);
  EXPECT_DOUBLE_EQ(record.real_priority, 50.25);
  EXPECT_EQ(record.accumulated.weight, 100 * 86400);
  EXPECT_EQ(record.in_use.weight, 7);
}

TEST_F(Accountant, LosesNothingWhenTheClockStepsBack) {
  testing::Dice dice(2);
  for (const std::int64_t now : {0, 5000, 9000}) cycle(now, 40);
  const Records steady = std::exchange(records, {});
  for (const std::int64_t now : {0, 5000}) cycle(now, 40);
  for (int step = 0; step < 20; ++step) cycle(static_cast<std::int64_t>(dice.below(5000)), 40);
  cycle(9000, 40);
  EXPECT_EQ(records, steady);
}

TEST(AccountantLog, HoldsTheFiguresThatCondorUserprioLists) {
  const Records records = read("tests/data/formats/Accountantnew.log");
  const Records listed = read("tests/data/formats/userprio.modular");
  ASSERT_GT(listed.size(), 3U);
  for (const auto& [name, record] : listed) {
    if (record.is_group) continue;
    EXPECT_NEAR(records.at(name).effective_priority(), record.effective_priority(), 0.01) << name;
    EXPECT_EQ(records.at(name).factor, record.factor) << name;
  }
  EXPECT_EQ(records.at("physics.ada@example.org").ceiling, 650);
}

TEST(AccountantLog, SurvivesExportAndImport) {
  Records records = read("tests/data/formats/Accountantnew.log");
  records.begin()->second.real_priority = 10.0 / 3;
  EXPECT_EQ(read(testing::TempFile(as_accountant_log(records)).path()), records);
}

TEST(AccountantLog, LeavesOutATransactionThatNeverEnded) {
  const std::string log = "101 Customer.a@b * *\n103 Customer.a@b Priority 2.0\n105\n103 Customer.a@b Priority 9.0\n";
  EXPECT_EQ(read(testing::TempFile(log).path()).at("a@b").real_priority, 2);
  EXPECT_EQ(read(testing::TempFile(log + "106\n").path()).at("a@b").real_priority, 9);
  EXPECT_THAT(testing::input_error_of([&] { return read(testing::TempFile(log + "oops\n106\n").path()); }),
              HasSubstr(":5: error:"));
}

}  // namespace
}  // namespace updraft::accounting
