#include "kernels/auto/auto_backend.hpp"

#include <gmock/gmock.h>

#include "kernels/auto/known_answer.hpp"
#include "kernels/cpu/cpu_backend.hpp"

namespace updraft::kernels {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// The CPU under another name, which fails at a given call of `top` or decays wrongly.
class FakeDevice final : public Backend {
 public:
  FakeDevice(Workers& workers, int tops_until_failure, bool wrong)
      : cpu_(make_cpu_backend(workers)), tops_left_(tops_until_failure), wrong_(wrong) {}

  [[nodiscard]] std::string_view name() const override { return "fake"; }
  std::unique_ptr<Solver> load(const Problem& problem) override {
    return std::make_unique<FakeSolver>(cpu_->load(problem), tops_left_);
  }
  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    cpu_->decay(priorities, usage, wrong_ ? 1 : retention);
  }

 private:
  struct FakeSolver final : Solver {
    FakeSolver(std::unique_ptr<Solver> real, int& left) : solver(std::move(real)), tops_left(left) {}
    void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
      solver->match(filters, offered, rows);
    }
    void ranks(std::uint32_t call, std::span<double> values) override { solver->ranks(call, values); }
    void top(std::span<const Query> queries, const SlotSet& offered, std::size_t k, std::span<Pick> picks) override {
      if (tops_left-- == 0) throw DeviceError("the device fell off the bus");
      solver->top(queries, offered, k, picks);
    }
    std::unique_ptr<Solver> solver;
    int& tops_left;
  };

  std::unique_ptr<Backend> cpu_;
  int tops_left_;
  bool wrong_;
};

class AutoBackend : public ::testing::Test {
 protected:
  /// The name of the back end after it has answered a batch rightly.
  std::string solve(std::function<std::unique_ptr<Backend>()> start, double least_work = 0) {
    const auto backend = make_auto_backend(
        make_cpu_backend(workers_),
        {std::move(start), [&](const std::string& cause) { warnings_.push_back(cause); }, least_work});
    EXPECT_TRUE(gives_known_answers(*backend));
    return std::string(backend->name());
  }
  auto device(int tops_until_failure, bool wrong) {
    return [=, this] { return std::make_unique<FakeDevice>(workers_, tops_until_failure, wrong); };
  }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Workers workers_{1};
  std::vector<std::string> warnings_;
};

TEST_F(AutoBackend, TakesASoundDeviceOnlyForEnoughWork) {
  EXPECT_EQ(solve(device(9, false)), "fake");
  EXPECT_EQ(solve(device(9, false), 1e6), "cpu");
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(AutoBackend, SaysNothingWhereThereIsNoDevice) {
  EXPECT_EQ(solve([]() -> std::unique_ptr<Backend> { throw DeviceError("no driver"); }), "cpu");
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(AutoBackend, RefusesADeviceThatAnswersWrongly) {
  EXPECT_EQ(solve(device(9, true)), "cpu");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("wrong answer")));
}

TEST_F(AutoBackend, FinishesOnTheCpuAfterAFailure) {
  EXPECT_EQ(solve(device(1, false)), "cpu");
  EXPECT_THAT(warnings(), ElementsAre("the device fell off the bus; going on with the CPU"));
}

}  // namespace
}  // namespace updraft::kernels
