#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "host/plan/compile/input_classes.hpp"
#include "host/plan/compile/typed_nodes.hpp"
#include "kernels/workers.hpp"

namespace updraft::plan {

/// What all the lowerings of one plan share, also across threads.
struct LoweringContext {
  MatchInputs match_inputs;
  kernels::Workers& workers;
  std::size_t most_cells_in_a_table;
  std::atomic<std::int64_t> cells_left;
  std::vector<std::uint32_t> all_slots = ads::all_indices(match_inputs.slots.size());
  std::unordered_map<const Term*, std::shared_ptr<const ValueColumn>> slot_values{};
  std::mutex guards_slot_values{};
};

/// Turns terms into a graph, for some of the jobs and all slots.
///
/// A part that reads one side is tabulated and becomes an input. A mixed part that the kernels cannot compute, such as
/// `regexp`, becomes a table over its distinct inputs, which the reference evaluator fills.
class Lowering {
 public:
  Lowering(LoweringContext& context, std::span<const std::uint32_t> jobs) : context_(context), jobs_(jobs) {}

  /// Nothing if the term moves during a cycle or needs too large a table.
  [[nodiscard]] std::optional<Typed> lower(const Term& term);
  /// The same with one table for the whole term.
  [[nodiscard]] std::optional<Typed> lower_as_table(const Term& term);
  /// Whether both sides bring at least so many distinct strings to a clause that `MemberIndex` serves, and the jobs
  /// nothing else. Looking a job's string up then costs less than comparing it with each slot's.
  [[nodiscard]] bool is_better_looked_up(const Term& clause, std::size_t least_strings);

  [[nodiscard]] IrGraph& graph() { return graph_; }
  [[nodiscard]] TypedNodes& typed_nodes() { return typed_nodes_; }

 private:
  std::optional<Typed> lower_input(const Term& term);
  std::optional<Typed> lower_composite(const Term& term);
  std::optional<Typed> lower_choice(const Term& term);
  std::shared_ptr<const ValueColumn> values_of(const Term& term, Side side);
  std::vector<classad::Value> cells_of(const Term& term, const BySide<EquivalenceClasses>& classes,
                                       std::deque<base::Arena>& strings);
  [[nodiscard]] std::span<const std::uint32_t> indices(Side side) const {
    return side == Side::kJob ? jobs_ : context_.all_slots;
  }

  LoweringContext& context_;
  std::span<const std::uint32_t> jobs_;
  IrGraph graph_;
  TypedNodes typed_nodes_{graph_};
  std::unordered_map<const Term*, std::optional<Typed>> lowered_;
  std::unordered_map<const Term*, std::shared_ptr<const ValueColumn>> job_values_;
};

}  // namespace updraft::plan
