#pragma once

#include <unordered_map>

#include "host/plan/compile/ir_graph.hpp"
#include "host/plan/equivalence_classes.hpp"
#include "host/plan/moving.hpp"
#include "kernels/problem.hpp"

namespace updraft::plan {

/// A program, and its calls for the jobs that it was lowered for. Jobs with equal parameters share a call.
struct Emitted {
  EquivalenceClasses jobs;
  std::vector<kernels::Call> calls;  ///< By class of `jobs`.
  /// By class, the result, if it is the same for all slots.
  std::optional<std::vector<double>> uniform;
};

/// A graph's result as a program that is not yet part of a problem, so that threads can draft side by side.
/// What depends on one side is worked out here, once per ad, and reaches the kernels as a column or a parameter.
class Draft;
class Schedule;

/// Null if the program would need too many registers. It borrows the graph.
[[nodiscard]] std::shared_ptr<const Draft> draft(const IrGraph& graph, const Results& results, BySide<std::size_t> ads);

/// Appends programs to a problem.
class Emitter {
 public:
  Emitter(kernels::Problem& problem, std::span<const MovingNumber> numbers) : problem_(problem), numbers_(numbers) {}

  [[nodiscard]] Emitted emit(const Draft& draft);
  /// Gives a moving number its column or its scalar, unless it has one.
  kernels::Operand moving_operand(std::size_t number);
  /// By its place, where each moving number is to be written.
  [[nodiscard]] const std::map<std::size_t, kernels::Operand>& moving_operands() const { return moving_operands_; }

 private:
  void add_program(const Draft& draft, const Schedule& schedule);
  kernels::Instruction instruction(const Draft& draft, const Schedule& schedule, NodeId node_id);
  kernels::Operand operand(const Draft& draft, const Schedule& schedule, NodeId node_id);
  std::uint32_t column(const std::vector<double>& values);
  std::uint32_t scalar(double value);

  kernels::Problem& problem_;
  std::span<const MovingNumber> numbers_;
  std::map<std::size_t, kernels::Operand> moving_operands_;
  std::unordered_multimap<std::size_t, std::uint32_t> columns_by_hash_;
  std::unordered_map<NodeId, kernels::Operand> operands_;  // Of the program in hand.
};

}  // namespace updraft::plan
