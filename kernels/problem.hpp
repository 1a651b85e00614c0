// All that the kernels know of a cycle: flat arrays that go to a device as they are.
#pragma once

#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/instruction.hpp"
#include "kernels/words.hpp"

namespace updraft::kernels {

inline constexpr std::size_t kWordBits = 64;

/// The CPU works on this many slots at a time. Columns and bit rows are padded to a multiple of it.
inline constexpr std::size_t kTileSlots = 512;

[[nodiscard]] constexpr std::size_t padded(std::size_t slots) {
  return (slots + kTileSlots - 1) / kTileSlots * kTileSlots;
}

struct Range {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Computes one number for a pair of a job and a slot. If it has instructions, the last one gives the result.
struct Program {
  Range instructions;
  Operand result;
};

/// A program with a job's parameters: one number for each slot.
struct Call {
  std::uint32_t program = 0;
  std::uint32_t parameters = 0;
};

/// A row of the requirement matrix. A slot passes if it passes all of both kinds of test.
struct Filter {
  Range shared;  ///< Of `Problem::shared_uses`.
  Range own;     ///< Of `Problem::calls`.
};

/// Slots are sorted by up to this many keys, each falling, and then by rising index.
inline constexpr std::uint32_t kMaxKeys = 5;

enum class FilterId : std::uint32_t {};

/// Asks for the best slots that pass a filter.
struct Query {
  FilterId filter{};
  Range keys;  ///< Of `Problem::calls`.
};

/// No load of a vector from it straddles two cache lines.
using AlignedDoubles = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;

struct Problem {
  std::size_t slots = 0;
  AlignedDoubles columns;  ///< One after another, each `padded(slots)` long.
  std::vector<double> scalars{0.0};
  std::vector<double> tables;
  std::vector<Instruction> instructions;
  std::vector<Program> programs;
  std::vector<Call> calls;
  std::vector<Call> shared_tests;  ///< Tests that several filters make. Each is run once and kept as a bit row.
  std::vector<std::uint32_t> shared_uses;
  std::vector<Filter> filters;
  /// The columns and the scalars that may change once the problem is loaded. No shared test reads them.
  std::vector<std::uint32_t> moving_columns;
  std::vector<std::uint32_t> moving_scalars;

  [[nodiscard]] std::size_t words() const { return padded(slots) / kWordBits; }
  [[nodiscard]] std::size_t column_count() const { return columns.size() / padded(slots); }
};

/// A problem as the CPU's kernels read it, with the bit rows of its shared tests.
struct ProblemView {
  std::size_t slots = 0;
  std::size_t stride = 0;
  const double* columns = nullptr;
  const double* scalars = nullptr;
  const double* tables = nullptr;
  const Instruction* instructions = nullptr;
  const Program* programs = nullptr;
  const Call* calls = nullptr;
  const Call* shared_tests = nullptr;
  const std::uint32_t* shared_uses = nullptr;
  const Filter* filters = nullptr;
  const Word* shared_rows = nullptr;

  [[nodiscard]] std::size_t words() const { return stride / kWordBits; }
  /// A constant or a parameter.
  [[nodiscard]] double scalar(Operand operand, Call call) const {
    return scalars[(operand.source == Operand::Source::kParameter ? call.parameters : 0) + operand.index];
  }
  [[nodiscard]] const Filter& filter(FilterId id) const { return filters[static_cast<std::uint32_t>(id)]; }
  [[nodiscard]] const Word* shared_row(std::uint32_t use) const { return shared_rows + shared_uses[use] * words(); }
};

[[nodiscard]] inline ProblemView view_of(const Problem& problem) {
  return {problem.slots,
          padded(problem.slots),
          problem.columns.data(),
          problem.scalars.data(),
          problem.tables.data(),
          problem.instructions.data(),
          problem.programs.data(),
          problem.calls.data(),
          problem.shared_tests.data(),
          problem.shared_uses.data(),
          problem.filters.data()};
}

/// A call's value for one slot, for a host that needs no more than that.
[[nodiscard]] inline double value_at(const ProblemView& problem, Call call, std::size_t slot) {
  std::array<double, kMaxRegisters> registers;  // NOLINT(cppcoreguidelines-pro-type-member-init): it would cost most.
  const auto fetch = [&](Operand operand) {
    if (operand.source == Operand::Source::kRegister) return registers[operand.index];
    return operand.source == Operand::Source::kColumn ? problem.columns[operand.index * problem.stride + slot]
                                                      : problem.scalar(operand, call);
  };
  const auto& [steps, result] = problem.programs[call.program];
  for (const Instruction& step : std::span(problem.instructions + steps.first, steps.count))
    registers[step.target] = execute(step.op, fetch(step.a), fetch(step.b), fetch(step.c), problem.tables);
  return fetch(result);
}

}  // namespace updraft::kernels
