#include "kernels/cuda/steps.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace updraft::kernels::gpu {
namespace {

Input input_of(Operand operand) {
  using enum Input::Source;
  return Input::of(std::array{kConstant, kParameter, kColumn, kRegister}[static_cast<std::size_t>(operand.source)],
                   operand.index);
}

void add_steps(std::span<const Instruction> instructions, Steps& all) {
  std::array<std::size_t, kMaxRegisters> writer{};  // By register, the step that gave it its value.
  for (const Instruction& instruction : instructions) {
    const auto read = [&](Operand operand) {
      if (operand.source != Operand::Source::kRegister) return input_of(operand);
      if (writer[operand.index] + 1 == all.steps.size()) return Input::of(Input::Source::kAccumulator, 0);
      all.steps[writer[operand.index]].target = static_cast<std::uint16_t>(operand.index);
      all.registers = std::max(all.registers, operand.index + 1);
      return input_of(operand);
    };
    all.steps.push_back({.op = static_cast<std::uint16_t>(instruction.op),
                         .a = read(instruction.a),
                         .b = read(instruction.b),
                         .c = read(instruction.c)});
    writer[instruction.target] = all.steps.size() - 1;
  }
}

}  // namespace

Steps steps_of(const Problem& problem) {
  Steps all;
  for (const auto& [instructions, result] : problem.programs) {
    all.programs.push_back({static_cast<std::uint32_t>(all.steps.size()), std::max(instructions.count, 1U)});
    add_steps(std::span(problem.instructions).subspan(instructions.first, instructions.count), all);
    if (instructions.count == 0) all.steps.push_back({.a = input_of(result)});
  }
  return all;
}

}  // namespace updraft::kernels::gpu
