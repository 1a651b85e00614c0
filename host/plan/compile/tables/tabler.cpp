#include "host/plan/compile/tables/tabler.hpp"

#include <algorithm>

#include "host/plan/compile/tables/member_index.hpp"

namespace updraft::plan {

using classad::Value;

bool CellBudget::take(std::size_t cells) {
  if (cells > in_a_table_) return false;
  const auto cost = static_cast<std::int64_t>(cells);
  if (left_.fetch_sub(cost) >= cost) return true;
  left_ += cost;
  return false;
}

Tabler::Tabler(const Term& term, const MatchInputs& match_inputs, std::span<const std::uint32_t> jobs,
               const BySide<ValuesOf>& values_of, kernels::Workers& workers)
    : term_(term),
      match_inputs_(match_inputs),
      jobs_(jobs),
      values_of_(values_of),
      workers_(workers),
      devices_(DeviceKinds::of(term, match_inputs)),
      classes_{classes_by_inputs(term, match_inputs, Side::kJob, jobs, values_of.job),
               devices_ ? devices_->classes()
                        : classes_by_inputs(term, match_inputs, Side::kSlot,
                                            ads::all_indices(match_inputs.slots.size()), values_of.slot)} {}

NodeId Tabler::position(IrGraph& graph, Side side, std::size_t step) const {
  std::vector<double> offsets(classes_[side].size());
  for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<double>(i * step);
  return graph.input(side, std::make_shared<const std::vector<std::uint32_t>>(classes_[side].class_of()), offsets);
}

/// Only where a side has no string is a cell evaluated.
std::size_t Tabler::cost_with_an_index() const {
  constexpr std::size_t kBitsForACell = 32;
  const auto without_string = [&](Side side) {
    return static_cast<std::size_t>(
        std::ranges::count(values_of_[side](*operand_of(term_, side))->values, false, &Value::is_string));
  };
  return rows() * (width() / kBitsForACell + 1 + without_string(Side::kSlot)) + without_string(Side::kJob) * width();
}

TruthTable Tabler::truths_by_index() const {
  constexpr std::size_t kRowsPerTask = 256;
  const MemberIndex index(term_, match_inputs_, classes_.slot.firsts());
  const std::vector<std::uint32_t> all_places = ads::all_indices(width());
  TruthTable table(rows(), width());
  workers_.for_ranges(rows(), kRowsPerTask, [&](std::size_t first, std::size_t end) {
    TermEvaluator evaluator(match_inputs_);
    std::vector<std::uint32_t> members;
    for (std::size_t row = first; row < end; ++row) {
      for (const std::uint32_t place :
           index.find(pair_at(row, 0).job, evaluator, members) ? index.others() : all_places)
        table.set(row, place, evaluator.evaluate(term_, pair_at(row, place)));
      for (const std::uint32_t place : members) table.set_true(row, place);
    }
  });
  return table;
}

/// Row by row. Strings go to `strings`.
std::vector<Value> Tabler::cells(std::deque<base::Arena>& strings) const {
  constexpr std::size_t kCellsPerTask = 2048;
  std::vector<Value> cells(rows() * width());
  strings.resize(cells.size() / kCellsPerTask + 1);
  workers_.for_ranges(cells.size(), kCellsPerTask, [&](std::size_t first, std::size_t end) {
    TermEvaluator evaluator(match_inputs_);
    std::optional<DeviceKinds::Counter> counter;
    for (std::size_t cell = first; cell < end; ++cell) {
      const Pair pair = pair_at(cell / width(), cell % width());
      if (devices_ && (!counter || cell % width() == 0)) counter.emplace(*devices_, pair.job, evaluator);
      cells[cell] = kept(counter ? counter->count_in(pair.slot) : evaluator.evaluate(term_, pair),
                         strings[first / kCellsPerTask]);
    }
  });
  return cells;
}

std::optional<Typed> Tabler::look_up(CellBudget& budget, TypedNodes& nodes, IrGraph& graph) const {
  const auto bit_of = [&](TruthTable table) {
    const NodeId row_start = position(graph, Side::kJob, table.words_in_a_row());
    return std::move(table).look_up(nodes, graph, row_start, position(graph, Side::kSlot, 1));
  };
  const bool has_index = MemberIndex::serves(term_);
  if (!budget.take(has_index ? cost_with_an_index() : rows() * width())) return std::nullopt;
  if (has_index) return bit_of(truths_by_index());
  std::deque<base::Arena> strings;
  const std::vector<Value> values = cells(strings);
  if (std::ranges::all_of(values, TruthTable::can_hold)) {
    TruthTable table(rows(), width());
    for (std::size_t cell = 0; cell < values.size(); ++cell) table.set(cell / width(), cell % width(), values[cell]);
    return bit_of(std::move(table));
  }
  const NodeId row_start = position(graph, Side::kJob, width());
  const NodeId place = position(graph, Side::kSlot, 1);
  return nodes.one_of(values, [&](std::vector<double> table, IrGraph::Width width) {
    return graph.look_up(row_start, place, std::move(table), width);
  });
}

}  // namespace updraft::plan
