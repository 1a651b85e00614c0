#pragma once

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "host/plan/compile/tables/tabler.hpp"
#include "host/plan/moving.hpp"

namespace updraft::plan {

/// What all the lowerings of one plan share, also across threads.
struct LoweringContext {
  MatchInputs match_inputs;
  kernels::Workers& workers;
  CellBudget cells;
  std::span<const MovingNumber> moving;
  std::vector<std::uint32_t> all_slots = ads::all_indices(match_inputs.slots.size());
  BySide<std::unordered_map<const Term*, std::shared_ptr<const ValueColumn>>> values{};  ///< For all ads of a side.
  std::mutex guards_values{};
};

/// Turns terms into a graph, for some of the jobs and all slots.
///
/// A part that reads one side is tabulated and becomes an input. A mixed part that the kernels cannot compute, such as
/// `regexp`, becomes a table over its distinct inputs, which the reference evaluator fills.
class Lowering {
 public:
  Lowering(LoweringContext& context, std::span<const std::uint32_t> jobs) : context_(context), jobs_(jobs) {}

  /// Nothing if the term needs too large a table, or reads what moves other than as operators read a moving number.
  [[nodiscard]] std::optional<Typed> lower(const Term& term);
  /// The same with one table for the whole term.
  [[nodiscard]] std::optional<Typed> lower_as_table(const Term& term);
  /// By job, whether it passes with any slot, as one without a pattern passes `Pattern =?= undefined || regexp(...)`.
  /// A clause that reads what moves stays with every job, since callers ask what a job depends on.
  [[nodiscard]] std::vector<bool> passed_by_job_alone(const Term& clause);
  /// Whether both sides bring at least so many distinct strings to a clause that `MemberIndex` serves, and the jobs
  /// nothing else. Looking a job's string up then costs less than comparing it with each slot's.
  [[nodiscard]] bool is_better_looked_up(const Term& clause, std::size_t least_strings);

  /// Those that the terms so far have read. A graph holds only while they are as expected, even if it has folded them
  /// away.
  [[nodiscard]] NumberSet moving() const { return moving_; }
  [[nodiscard]] IrGraph& graph() { return graph_; }
  [[nodiscard]] TypedNodes& typed_nodes() { return typed_nodes_; }

 private:
  std::optional<Typed> lower_input(const Term& term);
  std::optional<Typed> lower_composite(const Term& term);
  std::optional<Typed> lower_choice(const Term& term);
  std::shared_ptr<const ValueColumn> values_of(const Term& term, Side side);
  [[nodiscard]] std::optional<std::size_t> number_of(const Term& term) const;
  [[nodiscard]] bool can_follow(const Term& term);
  Typed lower_moving(std::size_t number);
  [[nodiscard]] std::span<const std::uint32_t> indices(Side side) const {
    return side == Side::kJob ? jobs_ : context_.all_slots;
  }

  LoweringContext& context_;
  std::span<const std::uint32_t> jobs_;
  bool is_for_all_jobs_ = jobs_.size() == context_.match_inputs.jobs.size() && std::ranges::is_sorted(jobs_);
  NumberSet moving_ = 0;
  IrGraph graph_;
  TypedNodes typed_nodes_{graph_};
  std::unordered_map<const Term*, std::optional<Typed>> lowered_;
  std::unordered_set<const Term*> followed_;
  std::unordered_map<const Term*, std::shared_ptr<const ValueColumn>> job_values_;  // If it is for only some jobs.
};

}  // namespace updraft::plan
