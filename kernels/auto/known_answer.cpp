#include "kernels/auto/known_answer.hpp"

#include <array>
#include <numeric>

namespace updraft::kernels {
namespace {

constexpr std::size_t kSlots = 700;
constexpr std::size_t kLeast = 33;
constexpr std::size_t kBound = 601;
constexpr std::size_t kDivisor = 2;
constexpr std::uint32_t kKeyCall = 1;

/// A slot's one column is its index. It passes if kLeast <= index < kBound, and its key is index / kDivisor.
Problem known_problem() {
  constexpr Operand kIndex{Operand::Source::kColumn, 0};
  constexpr Operand kGiven{Operand::Source::kParameter, 0};
  constexpr Operand kResult{Operand::Source::kRegister, 0};
  Problem problem;
  problem.slots = kSlots;
  problem.columns.resize(padded(kSlots));
  std::iota(problem.columns.begin(), problem.columns.end(), 0.0);
  problem.scalars = {kLeast, kBound, kDivisor};
  problem.instructions = {{Op::kLessOrEqual, 0, kGiven, kIndex, {}},
                          {Op::kLess, 0, kIndex, kGiven, {}},
                          {Op::kQuotient, 0, kIndex, kGiven, {}}};
  problem.programs = {{{0, 1}, kResult}, {{1, 1}, kResult}, {{2, 1}, kResult}};
  problem.shared_tests = {{0, 0}};
  problem.shared_uses = {0};
  problem.calls = {{1, 1}, {2, 2}};
  problem.filters = {{{0, 1}, {0, 1}}};
  return problem;
}

}  // namespace

bool gives_known_answers(Backend& backend) {
  const Problem problem = known_problem();
  const auto solver = backend.load(problem);
  const SlotSet offered = SlotSet::all(kSlots);

  std::vector<Word> row(problem.words());
  solver->match(std::array{FilterId{0}}, offered, row);
  const SlotSet passing = SlotSet::where(kSlots, [](std::size_t slot) { return slot >= kLeast && slot < kBound; });

  std::vector<double> keys(kSlots);
  solver->ranks(kKeyCall, keys);

  std::array<std::uint32_t, 4> best{};
  solver->top(std::array{Query{FilterId{0}, {kKeyCall, 1}}}, offered, {best.size(), best});

  return SlotSet(row) == passing && keys[5] == 2 && keys[kSlots - 1] == 349 &&
         best == std::array{600U, 598U, 599U, 596U};
}

}  // namespace updraft::kernels
