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

Zones::Zones(const ProblemView& problem, std::size_t columns)
    : problem_(problem), tiles_(padded(problem.slots) / kTileSlots) {
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t first = 0; first < problem.slots; first += kTileSlots) {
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

std::span<const Bounds> Zones::results(Call call) const {
  thread_local std::vector<Bounds> scratch;  // A row for each register, and one for each operand that is a scalar.
  scratch.resize(std::max(scratch.size(), (kMaxRegisters + 3) * tiles_));
  const auto row = [&](std::size_t index) { return std::span(scratch).subspan(index * tiles_, tiles_); };
  const auto fetch = [&](Operand operand, std::size_t place) -> std::span<const Bounds> {
    if (operand.source == Operand::Source::kRegister) return row(operand.index);
    if (operand.source == Operand::Source::kColumn) return std::span(bounds_).subspan(operand.index * tiles_, tiles_);
    const double scalar = problem_.scalar(operand, call);
    std::ranges::fill(row(kMaxRegisters + place), Bounds{scalar, scalar});
    return row(kMaxRegisters + place);
  };
  const auto& [steps, result] = problem_.programs[call.program];
  for (const Instruction& step : std::span(problem_.instructions + steps.first, steps.count)) {
    const auto [a, b, c] = std::array{fetch(step.a, 0), fetch(step.b, 1), fetch(step.c, 2)};
    const std::span<Bounds> out = row(step.target);
    for (std::size_t tile = 0; tile < out.size(); ++tile) out[tile] = bounds_of(step.op, a[tile], b[tile], c[tile]);
  }
  return fetch(result, 0);
}

}  // namespace updraft::kernels::cpu
