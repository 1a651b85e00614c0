#pragma once

#include <unordered_map>

#include "host/plan/circuit.hpp"
#include "host/plan/partition.hpp"
#include "kernels/problem.hpp"

namespace updraft::plan {

/// A program, and its calls for the jobs that it was lowered for. Jobs with equal parameters share a call.
struct Emitted {
  Partition jobs;
  std::vector<kernels::Call> calls;  ///< By class of `jobs`.
  /// By class, the result, if it is the same for all slots.
  std::optional<std::vector<double>> uniform;
};

/// Appends circuits to a problem as programs. What depends on one side is worked out here, once per ad, and
/// reaches the kernels as a column or a parameter.
class Emitter {
 public:
  explicit Emitter(kernels::Problem& problem) : problem_(problem) {}

  /// Nothing, and no change to the problem, if the program would need too many registers.
  [[nodiscard]] std::optional<Emitted> emit(const Circuit& circuit, Wire result, std::size_t jobs);

 private:
  class ProgramWriter;

  std::uint32_t column(const std::vector<double>& values);
  std::uint32_t scalar(double value);

  kernels::Problem& problem_;
  std::unordered_multimap<std::size_t, std::uint32_t> columns_by_hash_;
};

}  // namespace updraft::plan
