#pragma once

#include <atomic>

#include "host/plan/compile/tables/device_kinds.hpp"
#include "host/plan/compile/tables/input_classes.hpp"
#include "host/plan/compile/tables/truth_table.hpp"

namespace updraft::plan {

/// What the tables of one plan may still take, across threads. A cell is what one evaluation fills.
class CellBudget {
 public:
  CellBudget(std::size_t in_a_table, std::size_t in_all)
      : in_a_table_(in_a_table), left_(static_cast<std::int64_t>(in_all)) {}

  /// False, and nothing is taken, if a table of so many is too large.
  [[nodiscard]] bool take(std::size_t cells);

 private:
  std::size_t in_a_table_;
  std::atomic<std::int64_t> left_;
};

/// Makes a table of a term that reads both sides, with a row for each class of jobs and a place for each class of
/// slots.
class Tabler {
 public:
  /// `values_of` is for `jobs` and for all slots.
  Tabler(const Term& term, const MatchInputs& match_inputs, std::span<const std::uint32_t> jobs,
         const BySide<ValuesOf>& values_of, kernels::Workers& workers);

  /// Nothing if the budget does not allow for it.
  [[nodiscard]] std::optional<Typed> look_up(CellBudget& budget, TypedNodes& nodes, IrGraph& graph) const;

 private:
  [[nodiscard]] std::size_t rows() const { return classes_.job.size(); }
  [[nodiscard]] std::size_t width() const { return classes_.slot.size(); }
  [[nodiscard]] Pair pair_at(std::size_t row, std::size_t place) const {
    return {jobs_[classes_.job.firsts()[row]], classes_.slot.firsts()[place]};
  }
  /// The node that gives an ad's class, times `step`.
  [[nodiscard]] NodeId position(IrGraph& graph, Side side, std::size_t step) const;
  [[nodiscard]] std::size_t cost_with_an_index() const;
  [[nodiscard]] TruthTable truths_by_index() const;
  [[nodiscard]] std::vector<classad::Value> cells(std::deque<base::Arena>& strings) const;

  const Term& term_;
  const MatchInputs& match_inputs_;
  std::span<const std::uint32_t> jobs_;
  const BySide<ValuesOf>& values_of_;
  kernels::Workers& workers_;
  std::optional<DeviceKinds> devices_;
  BySide<EquivalenceClasses> classes_;
};

}  // namespace updraft::plan
