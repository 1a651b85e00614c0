#include "kernels/cpu/zones.hpp"

#include "kernels/order.hpp"

namespace updraft::kernels::cpu {
namespace {

std::vector<std::uint32_t> columns_read_by(const Problem& problem, const Program& program) {
  std::vector<std::uint32_t> columns;
  const auto add = [&](Operand operand) {
    if (operand.source == Operand::Source::kColumn && std::ranges::count(columns, operand.index) == 0)
      columns.push_back(operand.index);
  };
  add(program.result);
  for (const Instruction& step :
       std::span(problem.instructions).subspan(program.instructions.first, program.instructions.count))
    std::ranges::for_each(std::array{step.a, step.b, step.c}, add);
  return columns;
}

/// Halves the tiles by each of the columns in turn.
void split(const Problem& problem, std::span<const std::uint32_t> columns, std::size_t depth,
           std::span<std::uint32_t> slots) {
  if (slots.size() <= kTileSlots) return;
  const double* column = &problem.columns[columns[depth % columns.size()] * padded(problem.slots)];
  const std::size_t half = padded(slots.size()) / kTileSlots / 2 * kTileSlots;
  std::ranges::nth_element(slots, slots.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](std::uint32_t slot) { return sortable(column[slot]); });
  split(problem, columns, depth + 1, slots.first(half));
  split(problem, columns, depth + 1, slots.subspan(half));
}

}  // namespace

void sort_into_zones(const Problem& problem, std::uint32_t program, std::span<std::uint32_t> slots) {
  const std::vector<std::uint32_t> columns = columns_read_by(problem, problem.programs[program]);
  if (!columns.empty()) split(problem, columns, 0, slots);
}

Zones::Zones(const ProblemView& problem, std::size_t columns) : problem_(problem), columns_(columns) {
  for (std::size_t first = 0; first < problem.slots; first += kTileSlots) {
    for (std::size_t column = 0; column < columns; ++column) {
      Bounds bounds{HUGE_VAL, -HUGE_VAL};
      bool any_nan = false;
      for (const double value :
           std::span(problem.columns + column * problem.stride + first, std::min(kTileSlots, problem.slots - first))) {
        bounds = {std::min(bounds.low, value), std::max(bounds.high, value)};
        any_nan |= std::isnan(value);
      }
      bounds_.push_back(any_nan ? Bounds() : bounds);
    }
  }
}

double Zones::most(Call call, std::size_t tile) const {
  thread_local std::array<Bounds, kMaxRegisters> registers;
  const auto fetch = [&](Operand operand) -> Bounds {
    if (operand.source == Operand::Source::kRegister) return registers[operand.index];
    if (operand.source == Operand::Source::kColumn) return bounds_[tile * columns_ + operand.index];
    const double scalar = problem_.scalar(operand, call);
    return {scalar, scalar};
  };
  const auto& [steps, result] = problem_.programs[call.program];
  for (const Instruction& step : std::span(problem_.instructions + steps.first, steps.count))
    registers[step.target] = bounds_of(step.op, fetch(step.a), fetch(step.b), fetch(step.c));
  return fetch(result).known() ? fetch(result).high : HUGE_VAL;
}

}  // namespace updraft::kernels::cpu
