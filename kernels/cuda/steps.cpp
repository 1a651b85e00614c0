#include "kernels/cuda/steps.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace updraft::kernels::gpu {
namespace {

using Source = Operand::Source;

bool is_vector(Operand operand) { return operand.source == Source::kColumn || operand.source == Source::kRegister; }

Input input_of(Operand operand) {
  const bool is_own = operand.source == Source::kParameter || operand.source == Source::kRegister;
  return {operand.index * Input::kIndexUnit | (is_vector(operand) ? Input::kVector : 0) | (is_own ? Input::kOwn : 0)};
}

/// The kernels have an operation of their own for each of these with its operands swapped.
bool has_swapped_form(Op op) {
  return op == Op::kSubtract || op == Op::kDivide || op == Op::kQuotient || op == Op::kLess || op == Op::kLessOrEqual;
}

bool commutes(Op op) {
  return op == Op::kAdd || op == Op::kMultiply || op == Op::kEqual || op == Op::kNotEqual || op == Op::kAnd ||
         op == Op::kOr;
}

void add_steps(std::span<const Instruction> instructions, Steps& all) {
  std::array<std::size_t, kMaxRegisters> writer{};  // By register, the step that gave it its value.
  const auto is_at_hand = [&](Operand operand) {
    return operand.source == Source::kRegister && writer[operand.index] + 1 == all.steps.size();
  };
  const auto from_memory = [&](Operand operand) {
    if (operand.source == Source::kRegister) {
      all.steps[writer[operand.index]].target = static_cast<std::uint16_t>(operand.index);
      all.registers = std::max(all.registers, operand.index + 1);
    }
    return input_of(operand);
  };
  for (auto [op, target, a, b, c] : instructions) {
    const bool swaps = (commutes(op) || has_swapped_form(op)) && (!is_vector(a) || (is_at_hand(b) && !is_at_hand(a)));
    if (swaps) std::swap(a, b);
    if (!is_vector(a)) all.steps.push_back({.b = input_of(a)});
    all.steps.push_back({.code = code_of(op, swaps && has_swapped_form(op)),
                         .a = is_vector(a) && !is_at_hand(a) ? from_memory(a) : Input(),
                         .b = from_memory(b),
                         .c = from_memory(c)});
    writer[target] = all.steps.size() - 1;
  }
}

}  // namespace

Steps steps_of(const Problem& problem) {
  Steps all;
  for (const auto& [instructions, result] : problem.programs) {
    const auto first = static_cast<std::uint32_t>(all.steps.size());
    add_steps(std::span(problem.instructions).subspan(instructions.first, instructions.count), all);
    if (instructions.count == 0) all.steps.push_back({.b = input_of(result)});
    all.programs.push_back({first, static_cast<std::uint32_t>(all.steps.size()) - first});
  }
  return all;
}

}  // namespace updraft::kernels::gpu
