// Random programs on every back end and instruction set, against a plain loop over the pairs.
#include <hwy/targets.h>

#include <algorithm>
#include <array>

#include "kernels/auto/known_answer.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/decay.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace updraft::kernels {
namespace {

using testing::Dice;
using Source = Operand::Source;

constexpr std::uint32_t kColumns = 4;
constexpr std::uint32_t kCalls = 12;

double random_number(Dice& dice) {
  if (dice.one_in(30)) return dice.pick({HUGE_VAL, -HUGE_VAL, -0.0, 1e300, 0x1p53, std::nan("")});
  return (static_cast<double>(dice.below(15)) - 4) / dice.pick({1.0, 1.0, 4.0});
}

/// Column 0 holds small indices, for look-ups. Truths meet only `kAnd` and `kOr`, as in a real plan.
void add_random_program(Problem& problem, Dice& dice) {
  const auto input = [&] {
    return Operand{dice.pick({Source::kColumn, Source::kColumn, Source::kParameter, Source::kConstant}),
                   1 + static_cast<std::uint32_t>(dice.below(3))};
  };
  const Operand first{Source::kRegister, 0};
  const Operand second{Source::kRegister, 1};
  const auto start = static_cast<std::uint32_t>(problem.instructions.size());
  const auto add = [&](Op op, Operand target, Operand a, Operand b = {}, Operand c = {}) {
    problem.instructions.push_back({op, static_cast<std::uint8_t>(target.index), a, b, c});
  };
  const auto comparison = [&] { return dice.pick({Op::kLess, Op::kLessOrEqual, Op::kEqual, Op::kNotEqual}); };
  add(dice.pick({Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide, Op::kQuotient, Op::kToFloat}), first, input(),
      input());
  if (dice.one_in(3)) {
    add(Op::kToWide, first, first);
    add(Op::kToWide, second, input());
    add(static_cast<Op>(static_cast<std::size_t>(Op::kWideAdd) + dice.below(13)), first, first, second);
    add(Op::kFromWide, first, first);
  }
  if (dice.one_in(3)) {
    add(Op::kLookUp, second, {}, {Source::kColumn, 0});
    add(Op::kSelect, first, second, first, input());
  }
  if (dice.one_in(4)) {
    add(Op::kLookUpBit, second, {}, {Source::kColumn, 0});
    add(Op::kSelect, first, second, first, input());
  }
  if (dice.one_in(2)) {
    add(comparison(), second, input(), input());
    add(comparison(), first, first, input());
    add(dice.pick({Op::kAnd, Op::kOr, Op::kOr}), first, first, second);
  }
  const auto count = static_cast<std::uint32_t>(problem.instructions.size()) - start;
  problem.programs.push_back(dice.one_in(6) ? Program{{start, 0}, input()} : Program{{start, count}, first});
}

Problem random_problem(Dice& dice, std::size_t slots) {
  Problem problem;
  problem.slots = slots;
  problem.tables = {same_bits<double>(Word{0b10110}), 1, 2.5, 0, -1};
  problem.tables.resize(kWordsBehindBits);
  for (std::size_t i = 0; i < kColumns * padded(problem.slots); ++i) {
    problem.columns.push_back(i < padded(problem.slots) ? static_cast<double>(dice.below(5)) : random_number(dice));
  }
  while (problem.scalars.size() < 20) problem.scalars.push_back(random_number(dice));
  const auto below = [&](std::size_t count) { return static_cast<std::uint32_t>(dice.below(count)); };
  for (std::uint32_t call = 0; call < kCalls; ++call) {
    add_random_program(problem, dice);
    problem.calls.push_back({call, below(16)});
    problem.shared_tests.push_back({call, below(16)});
    problem.shared_uses.push_back(below(kCalls));
    problem.filters.push_back({{below(kCalls - 2), below(3)}, {below(kCalls - 2), below(3)}});
  }
  return problem;
}

class PlainSolver {
 public:
  explicit PlainSolver(const Problem& problem) : view_(view_of(problem)) {}

  [[nodiscard]] double value(Call call, std::size_t slot) const { return value_at(view_, call, slot); }

  SlotSet row(FilterId id, const SlotSet& offered) {
    const Filter filter = view_.filter(id);
    return SlotSet::where(view_.slots, [&](std::size_t slot) {
      bool passed = offered.contains(slot);
      for (std::uint32_t i = 0; i < filter.shared.count; ++i)
        passed &= value(view_.shared_tests[view_.shared_uses[filter.shared.first + i]], slot) != 0;
      for (std::uint32_t i = 0; i < filter.own.count; ++i)
        passed &= value(view_.calls[filter.own.first + i], slot) != 0;
      return passed;
    });
  }

  std::vector<Ranked> order(const Query& query, const SlotSet& offered) {
    std::vector<Ranked> order;
    row(query.filter, offered).for_each([&](std::uint32_t slot) {
      Ranked& entry = order.emplace_back(Ranked{.slot = slot});
      for (std::uint32_t key = 0; key < query.keys.count; ++key)
        entry.keys[key] = value(view_.calls[query.keys.first + key], slot);
    });
    std::ranges::sort(order, Precedes());
    return order;
  }

 private:
  ProblemView view_;
};

bool same(double a, double b) { return std::isnan(a) ? std::isnan(b) : same_bits<Word>(a) == same_bits<Word>(b); }

/// Each of the queries is asked `times` times, since a back end deals few rows out in another way than many.
void expect_same_top(Solver& solver, PlainSolver& plain, const SlotSet& offered, std::span<const Query> distinct,
                     std::size_t k, std::size_t times = 1) {
  std::vector<Query> queries;
  for (std::size_t row = 0; row < times * distinct.size(); ++row) queries.push_back(distinct[row % distinct.size()]);
  std::vector<std::uint32_t> slots(queries.size() * k, 7);
  std::vector<double> keys(slots.size(), -7);
  solver.top(queries, offered, {k, slots, keys});
  for (std::size_t query = 0; query < distinct.size(); ++query) {
    std::vector<Ranked> expected = plain.order(distinct[query], offered);
    expected.resize(k);
    for (std::size_t row = query; row < queries.size(); row += distinct.size()) {
      for (std::size_t place = 0; place < k; ++place) {
        ASSERT_EQ(slots[row * k + place], expected[place].slot) << "row " << row << ", place " << place << " of " << k;
        ASSERT_PRED2(same, keys[row * k + place], expected[place].keys[0]);
      }
    }
  }
}

std::vector<Query> random_queries(Dice& dice) {
  std::vector<Query> queries;
  for (std::uint32_t filter = 0; filter < kCalls; ++filter) {
    queries.push_back(
        {FilterId{filter}, {static_cast<std::uint32_t>(dice.below(kCalls - kMaxKeys)), filter % (kMaxKeys + 1)}});
  }
  return queries;
}

void expect_same_rows(Solver& solver, PlainSolver& plain, const SlotSet& offered) {
  const std::size_t words = offered.words().size();

  std::vector<FilterId> filters;
  for (std::uint32_t filter = 0; filter < 5 * kCalls; ++filter) filters.push_back(FilterId{filter % kCalls});
  std::vector<Word> rows(filters.size() * words, 0x5555);
  solver.match(filters, offered, rows);
  for (std::size_t row = 0; row < filters.size(); ++row) {
    ASSERT_EQ(SlotSet(std::span(rows).subspan(row * words, words)), plain.row(filters[row], offered));
  }
}

void expect_plain_answers(Backend& backend, std::uint64_t seed) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  Dice dice(seed);
  const Problem problem = random_problem(dice, dice.pick<std::size_t>({1, 63, 256, 257, 512, 513, 1700, 2500}));
  const auto solver = backend.load(problem);
  PlainSolver plain(problem);
  // The offers shrink as in a cycle, and then are all there again.
  SlotSet offered = SlotSet::all(problem.slots);
  for (const std::size_t gone_one_in : {5U, 2U, 2U, 2U, 1U, 0U}) {
    offered = SlotSet::where(problem.slots, [&](std::size_t slot) {
      return gone_one_in == 0 || (offered.contains(slot) && !dice.one_in(gone_one_in));
    });
    expect_same_rows(*solver, plain, offered);
    const std::vector<Query> queries = random_queries(dice);
    expect_same_top(*solver, plain, offered, queries, dice.pick<std::size_t>({1, 2, 16, 33, kMaxTop}));
  }
  for (std::uint32_t call = 0; call < kCalls; ++call) {
    std::vector<double> values(problem.slots, -7);
    solver->ranks(call, values);
    for (std::size_t slot = 0; slot < problem.slots; ++slot)
      ASSERT_PRED2(same, values[slot], plain.value(problem.calls[call], slot));
  }
}

void expect_plain_decay(Backend& backend) {
  Dice dice(1);
  std::vector<double> priorities;
  std::vector<double> usage;
  std::vector<double> expected;
  const double kept = retention(1234, 86400);
  for (int user = 0; user < 1003; ++user) {
    priorities.push_back(0.5 + static_cast<double>(dice.below(1000)) / 7 * (user % 2));
    usage.push_back(static_cast<double>(dice.below(3) * dice.below(500)));
    expected.push_back(decayed(priorities.back(), usage.back(), kept));
  }
  backend.decay(priorities, usage, kept);
  EXPECT_EQ(priorities, expected);
}

using Kernels = testing::OnEachBackend;
UPDRAFT_ON_EACH_BACKEND(Kernels);

TEST_P(Kernels, EqualThePlainLoop) {
  for (std::uint64_t seed = 0; seed < testing::seeds(40); ++seed) expect_plain_answers(backend(), seed);
  expect_plain_decay(backend());
}

TEST_P(Kernels, EqualThePlainLoopOnManyRowsAndOnLongOnes) {
  struct Shape {
    std::size_t slots;
    std::size_t offered_one_in;
    std::size_t times;
    std::size_t k;
  };
  for (std::uint64_t seed = 0; seed < testing::seeds(1); ++seed) {
    Dice dice(seed);
    for (const Shape shape : {Shape{1100, 1, 140, 3}, {2100, 3, 140, 5}, {20'000, 1, 1, 16}, {20'000, 7, 3, kMaxTop}}) {
      const Problem problem = random_problem(dice, shape.slots);
      PlainSolver plain(problem);
      const SlotSet offered =
          SlotSet::where(shape.slots, [&](std::size_t) { return dice.one_in(shape.offered_one_in); });
      expect_same_top(*backend().load(problem), plain, offered, random_queries(dice), shape.k, shape.times);
    }
  }
}

/// Each program is one comparison of a column with a parameter. The numbers are few, or nearly all distinct.
Problem problem_of_thresholds(Dice& dice, std::size_t slots) {
  Problem problem = random_problem(dice, slots);
  for (double& value : std::span(problem.columns).last(2 * padded(slots)))
    value += static_cast<double>(dice.below(999)) / 999;
  for (Program& program : std::span(problem.programs).first(kCalls - kMaxKeys)) {
    Instruction step{dice.pick({Op::kLess, Op::kLessOrEqual}),
                     0,
                     {Source::kColumn, 1 + static_cast<std::uint32_t>(dice.below(3))},
                     {Source::kParameter, 1},
                     {}};
    if (dice.one_in(2)) std::swap(step.a, step.b);
    program = {{static_cast<std::uint32_t>(problem.instructions.size()), 1}, {Source::kRegister, 0}};
    problem.instructions.push_back(step);
  }
  return problem;
}

/// So many rows are asked that the CPU builds its indexes, for all slots and for parts of them.
TEST(CpuKernels, EqualThePlainLoopWithIndexes) {
  Workers workers(2);
  for (std::uint64_t seed = 0; seed < testing::seeds(6); ++seed) {
    Dice dice(seed);
    const Problem problem = problem_of_thresholds(dice, dice.pick<std::size_t>({600, 2500}));
    const auto solver = make_cpu_backend(workers)->load(problem);
    PlainSolver plain(problem);
    for (const std::size_t offered_one_in : {1U, 3U}) {
      const SlotSet offered = SlotSet::where(problem.slots, [&](std::size_t) { return dice.one_in(offered_one_in); });
      std::vector<Query> queries = random_queries(dice);
      expect_same_top(*solver, plain, offered, queries, 5, 150);
      expect_same_rows(*solver, plain, offered);
    }
  }
}

/// The first query's key decides how the CPU sorts the slots into zones, and the others are answered there too.
TEST(CpuKernels, EqualThePlainLoopInZones) {
  Workers workers(2);
  for (std::uint64_t seed = 0; seed < testing::seeds(8); ++seed) {
    Dice dice(seed);
    Problem problem = problem_of_thresholds(dice, 4000);
    for (double& value : problem.columns) value = seed % 4 == 0 || std::fabs(value) < 99 ? value : 1;
    const auto solver = make_cpu_backend(workers)->load(problem);
    PlainSolver plain(problem);
    std::vector<Query> queries = random_queries(dice);
    for (std::uint32_t index = 0; index < kMaxKeys; ++index) queries[index].keys = {kCalls - 1 - index, 1 + index % 2};
    const SlotSet offered = SlotSet::where(problem.slots, [&](std::size_t) { return !dice.one_in(5); });
    for (const std::size_t times : {40U, 1U}) expect_same_top(*solver, plain, offered, queries, 4, times);
  }
}

TEST_P(Kernels, FollowColumnsAndScalarsThatMove) {
  for (std::uint64_t seed = 0; seed < testing::seeds(3); ++seed) {
    Dice dice(seed);
    Problem problem = problem_of_thresholds(dice, 1100);
    for (Filter& filter : problem.filters) filter.shared = {};
    problem.moving_columns = {2};
    problem.moving_scalars = {1, 3};
    const auto solver = backend().load(problem);
    PlainSolver plain(problem);
    const SlotSet offered = SlotSet::where(problem.slots, [&](std::size_t) { return dice.one_in(3); });
    for (int round = 0; round < 2; ++round) {
      expect_same_top(*solver, plain, offered, random_queries(dice), 3, 40);
      expect_same_rows(*solver, plain, offered);
      for (double& value : std::span(problem.columns).subspan(2 * padded(problem.slots), problem.slots))
        value = random_number(dice);
      for (const std::uint32_t scalar : problem.moving_scalars) problem.scalars[scalar] = random_number(dice);
      solver->refresh();
    }
  }
}

Problem problem_with_registers(std::uint32_t registers) {
  Problem problem;
  problem.slots = 600;
  problem.calls = {{0, 0}};
  problem.filters = {{}};
  for (std::size_t slot = 0; slot < padded(problem.slots); ++slot)
    problem.columns.push_back(1.0 / static_cast<double>(3 + slot));
  for (std::uint32_t target = 0; target < registers; ++target) {
    problem.scalars.push_back(1.1 + target);
    problem.instructions.push_back(
        {Op::kMultiply, static_cast<std::uint8_t>(target), {Source::kColumn, 0}, {Source::kConstant, target + 1}, {}});
  }
  for (std::uint32_t other = 1; other < registers; ++other) {
    problem.instructions.push_back({Op::kSubtract, 0, {Source::kRegister, other}, {Source::kRegister, 0}, {}});
  }
  problem.programs = {{{0, 2 * registers - 1}, {Source::kRegister, 0}}};
  return problem;
}

/// On a GPU, the first takes more shared memory than a block gets without asking, and the second more than some have.
TEST_P(Kernels, RunProgramsWithManyRegisters) {
  for (const std::uint32_t registers : {24U, kMaxRegisters}) {
    const Problem problem = problem_with_registers(registers);
    PlainSolver plain(problem);
    const auto solver = backend().load(problem);
    expect_same_top(*solver, plain, SlotSet::all(problem.slots), std::array{Query{{}, {0, 1}}}, 10, 300);
    std::vector<double> values(problem.slots);
    solver->ranks(0, values);
    EXPECT_EQ(values.back(), plain.value(problem.calls[0], problem.slots - 1));
  }
}

TEST_P(Kernels, GiveTheKnownAnswers) { EXPECT_TRUE(gives_known_answers(backend())); }

TEST_P(Kernels, HalveAnIdlePriorityInOneHalfLife) {
  std::array priorities{80.0, 0.6, 10.0};
  backend().decay(priorities, std::array{0.0, 0.0, 30.0}, retention(3600, 3600));
  EXPECT_EQ(priorities, (std::array{40.0, 0.5, 20.0}));
  backend().decay(priorities, std::array{9.0, 9.0, 9.0}, retention(-5, 3600));
  EXPECT_EQ(priorities, (std::array{40.0, 0.5, 20.0}));
}

TEST(VectorKernels, EqualThePlainLoopOnEveryInstructionSet) {
  Workers workers(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (std::uint64_t seed = 100; seed < 115; ++seed) expect_plain_answers(*make_cpu_backend(workers), seed);
    expect_plain_decay(*make_cpu_backend(workers));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace updraft::kernels
