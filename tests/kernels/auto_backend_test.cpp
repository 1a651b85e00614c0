// Time passes only on a made-up clock, as the made-up back ends work.
#include "kernels/auto/auto_backend.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "kernels/auto/race.hpp"
#include "kernels/cpu/cpu_backend.hpp"

namespace updraft::kernels {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

/// How a made-up back end behaves, and what it has done.
struct Part {
  const char* name;
  Duration for_a_row;
  bool fails = false;
  bool ranks_wrongly = false;
  std::size_t slows_down_after = SIZE_MAX;
  std::size_t rows = 0;
};

/// The CPU's kernels in a part.
class Actor final : public Backend {
 public:
  Actor(Part& part, Duration& now) : part_(part), now_(now) {}

  [[nodiscard]] std::string_view name() const override { return part_.name; }
  std::unique_ptr<Solver> load(const Problem& problem) override {
    return std::make_unique<ActingSolver>(*this, cpu_->load(problem), problem.filters.size() > 1);
  }
  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    cpu_->decay(priorities, usage, retention);
  }

 private:
  struct ActingSolver final : Solver {
    ActingSolver(Actor& of, std::unique_ptr<Solver> real, bool acts)
        : actor(of), solver(std::move(real)), is_acting(acts) {}
    [[nodiscard]] BatchSize batch_size() const override { return {1, 10, 1}; }
    void refresh() override { solver->refresh(); }
    void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
      if (is_acting) actor.act(filters.size());
      solver->match(filters, offered, rows);
    }
    void ranks(std::uint32_t call, std::span<double> values) override {
      solver->ranks(actor.part_.ranks_wrongly ? 0 : call, values);
    }
    void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) override {
      solver->top(queries, offered, lists);
    }
    Actor& actor;
    std::unique_ptr<Solver> solver;
    bool is_acting;  // Not for the known batch, which comes on another thread.
  };

  void act(std::size_t rows) {
    if (part_.fails) throw DeviceError("the device fell off the bus");
    part_.rows += rows;
    now_ += part_.for_a_row * rows * (part_.rows > part_.slows_down_after ? 100 : 1);
  }

  Part& part_;
  Duration& now_;
  Workers workers_{1};
  std::unique_ptr<Backend> cpu_ = make_cpu_backend(workers_);
};

class Auto : public ::testing::Test {
 protected:
  static constexpr Duration kMillisecond{0.001};

  void begin(std::optional<double> crossover = std::nullopt) {
    const auto start = [this] {
      ++starts;
      on_start();
      return std::make_unique<Actor>(device, now);
    };
    const auto warn = [this](const std::string& cause) { warnings.push_back(cause); };
    backend = make_auto_backend(std::make_unique<Actor>(cpu, now), {{start, warn, [this] { return now; }}, crossover});
  }

  /// The back end that finished a problem of so many rows, each with one instruction's work.
  std::string_view solve(std::uint32_t rows) {
    Problem problem;
    problem.slots = 1;
    problem.instructions = {{Op::kEqual, 0, {}, {}, {}}};
    problem.programs = {{{0, 1}, {Operand::Source::kRegister, 0}}};
    std::vector<FilterId> filters;
    for (std::uint32_t row = 0; row < rows; ++row) {
      problem.calls.emplace_back();
      problem.filters.push_back({{}, {row, 1}});
      filters.push_back(FilterId{row});
    }
    cpu.rows = device.rows = 0;
    std::vector<Word> bits(rows * problem.words());
    backend->load(problem)->match(filters, SlotSet::all(1), bits);
    EXPECT_EQ(std::ranges::count(bits, 1), rows);
    EXPECT_EQ(cpu.rows + device.rows, rows);
    return backend->name();
  }

  /// A start takes real time, on a thread of its own.
  void solve_until_the_device_is_tried(std::uint32_t rows) {
    for (int tries = 0; tries < 10'000 && device.rows == 0; ++tries) {
      solve(rows);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  Duration now{};
  Part cpu{"cpu", kMillisecond};
  Part device{"device", kMillisecond / 10};
  std::function<void()> on_start = [] {};
  std::atomic<int> starts = 0;
  std::vector<std::string> warnings;
  std::unique_ptr<Backend> backend;
};

TEST_F(Auto, StartsNoDeviceForLessWorkThanAStartTakes) {
  begin();
  EXPECT_EQ(solve(static_cast<std::uint32_t>(Race::kDeviceStart / kMillisecond)), "cpu");
  backend.reset();
  EXPECT_EQ(starts, 0);
}

TEST_F(Auto, StartsTheDeviceWithinALongProblemAndDoesNotWaitForIt) {
  std::promise<void> may_start;
  on_start = [&] { may_start.get_future().wait(); };
  begin();
  EXPECT_EQ(solve(10'000), "cpu");
  may_start.set_value();
  backend.reset();
  EXPECT_EQ(starts, 1);
}

TEST_F(Auto, PaysOneStartForManyShortCycles) {
  begin();
  solve_until_the_device_is_tried(100);
  EXPECT_EQ(solve(100), "device");
  EXPECT_LE(cpu.rows, 20U);
  EXPECT_EQ(solve(15), "cpu");
  EXPECT_EQ(starts, 1);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Auto, NeverStartsTheDeviceForTinyCycles) {
  begin();
  for (int cycle = 0; cycle < 2000; ++cycle) solve(9);
  backend.reset();
  EXPECT_EQ(starts, 0);
}

TEST_F(Auto, LeavesADeviceThatIsSlower) {
  device.for_a_row = 2 * kMillisecond;
  begin();
  solve_until_the_device_is_tried(1000);
  EXPECT_EQ(solve(1000), "cpu");
  EXPECT_EQ(device.rows, 10U);
}

TEST_F(Auto, LeavesADeviceThatSlowsDownLater) {
  begin();
  solve_until_the_device_is_tried(1000);
  device.slows_down_after = 200;
  EXPECT_EQ(solve(1000), "cpu");
  EXPECT_LT(device.rows, 400U);
}

TEST_F(Auto, PausesAfterAFailureThatFollowsAMissingDriver) {
  on_start = [] { throw NoDriver("no driver"); };
  begin(0);
  solve(2);
  on_start = [] { throw DeviceError("the driver is half installed"); };
  now += DeviceKeeper::kLongestPause;
  solve(2);
  solve(2);
  EXPECT_THAT(warnings, SizeIs(1));
}

TEST_F(Auto, FollowsACrossoverThatIsGiven) {
  begin(5);
  EXPECT_EQ(solve(4), "cpu");
  EXPECT_EQ(solve(5), "device");
  begin(1e9);
  EXPECT_EQ(solve(10'000), "cpu");
}

TEST_F(Auto, SaysWhyADeviceDoesNotStartUnlessThereIsNoDriver) {
  on_start = [] { throw NoDriver("no driver"); };
  begin(0);
  EXPECT_EQ(solve(2), "cpu");
  EXPECT_THAT(warnings, IsEmpty());
  on_start = [] { throw DeviceError("the driver is too old"); };
  begin(0);
  EXPECT_EQ(solve(2), "cpu");
  EXPECT_THAT(warnings, ElementsAre("the driver is too old; going on with the CPU"));
}

TEST_F(Auto, RefusesADeviceThatAnswersWrongly) {
  device.ranks_wrongly = true;
  begin(0);
  EXPECT_EQ(solve(2), "cpu");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("wrong answer")));
}

TEST_F(Auto, TriesAFailingDeviceAgainAfterLongerAndLongerPauses) {
  device.fails = true;
  begin(0);
  for (int minute = 0; minute < 16; ++minute, now += DeviceKeeper::kFirstPause) EXPECT_EQ(solve(2), "cpu");
  EXPECT_THAT(warnings, SizeIs(5));  // In minutes 0, 1, 3, 7 and 15.
  device.fails = false;
  now += DeviceKeeper::kLongestPause;
  EXPECT_EQ(solve(2), "device");
}

}  // namespace
}  // namespace updraft::kernels
