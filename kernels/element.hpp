// What the kernels do for one pair. CUDA runs this code as it is, and the vector path is tested against it.
#pragma once

#include <cmath>

#include "kernels/problem.hpp"

namespace updraft::kernels {

/// One thread's registers. On a GPU they are interleaved with its neighbours' in shared memory.
struct Registers {
  double* first;
  std::uint32_t stride;

  UPDRAFT_HD double& operator[](std::uint32_t index) const { return first[static_cast<std::size_t>(index * stride)]; }
};

UPDRAFT_HD inline double fetch(const ProblemView& problem, Operand operand, Call call, std::size_t slot,
                               Registers registers) {
  switch (operand.source) {
    case Operand::Source::kRegister: return registers[operand.index];
    case Operand::Source::kColumn: return problem.columns[operand.index * problem.stride + slot];
    case Operand::Source::kParameter: return problem.scalars[call.parameters + operand.index];
    default: return problem.scalars[operand.index];
  }
}

UPDRAFT_HD inline double run(const ProblemView& problem, Call call, std::size_t slot, Registers registers) {
  const Program program = problem.programs[call.program];
  for (std::uint32_t i = 0; i < program.instructions.count; ++i) {
    const Instruction& step = problem.instructions[program.instructions.first + i];
    const bool third = step.op == Op::kSelect || step.op == Op::kLookUp;
    const double a = fetch(problem, step.a, call, slot, registers);
    const double b = fetch(problem, step.b, call, slot, registers);
    const double c = third ? fetch(problem, step.c, call, slot, registers) : 0.0;
    registers[step.target] = execute(step.op, a, b, c, problem.tables);
  }
  return fetch(problem, program.result, call, slot, registers);
}

/// `offered` is a bit row. Its padding must be 0.
UPDRAFT_HD inline bool passes(const ProblemView& problem, FilterId id, const Word* offered, std::size_t slot,
                              Registers registers) {
  const Filter filter = problem.filter(id);
  const std::size_t word = slot / kWordBits;
  Word bits = offered[word];
  for (std::uint32_t i = 0; i < filter.shared.count; ++i) bits &= problem.shared_row(filter.shared.first + i)[word];
  bool passed = ((bits >> (slot % kWordBits)) & 1U) != 0;
  for (std::uint32_t i = 0; passed && i < filter.own.count; ++i) {
    passed = run(problem, problem.calls[filter.own.first + i], slot, registers) != 0;
  }
  return passed;
}

inline constexpr std::uint32_t kNoSlot = UINT32_MAX;

/// A slot with its keys. Unused keys are 0.
struct Ranked {
  double keys[kMaxKeys] = {};  // NOLINT(modernize-avoid-c-arrays): device code cannot call std::array.
  std::uint32_t slot = kNoSlot;
};

/// What top-k returns for a place: a slot and its first key, or `kNoSlot`.
struct Pick {
  double key = 0;
  std::uint32_t slot = kNoSlot;
};

/// NaN sorts with the lowest.
UPDRAFT_HD inline double sortable(double key) { return key == key ? key : -HUGE_VAL; }

/// The order of slots, best first and `kNoSlot` last.
struct Precedes {
  UPDRAFT_HD bool operator()(const Ranked& left, const Ranked& right) const {
    if (left.slot == kNoSlot || right.slot == kNoSlot) return left.slot < right.slot;
    for (std::uint32_t i = 0; i < kMaxKeys; ++i) {
      if (sortable(left.keys[i]) != sortable(right.keys[i])) return sortable(left.keys[i]) > sortable(right.keys[i]);
    }
    return left.slot < right.slot;
  }
};

UPDRAFT_HD inline Ranked rank(const ProblemView& problem, Range keys, std::size_t slot, Registers registers) {
  Ranked ranked;
  ranked.slot = static_cast<std::uint32_t>(slot);
  for (std::uint32_t i = 0; i < keys.count; ++i) {
    const double key = run(problem, problem.calls[keys.first + i], slot, registers);
    // Constant indices keep the keys in a GPU's registers, where `keys[i] = key` would move them to memory.
    for (std::uint32_t place = 0; place < kMaxKeys; ++place) ranked.keys[place] = place == i ? key : ranked.keys[place];
  }
  return ranked;
}

}  // namespace updraft::kernels
