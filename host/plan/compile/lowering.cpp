#include "host/plan/compile/lowering.hpp"

#include <algorithm>
#include <deque>

#include "host/classad/function.hpp"

namespace updraft::plan {
namespace {

using classad::Operator;
using classad::Value;
using Kind = Term::Kind;

Side side_of(const Term& one_sided) { return one_sided.reads.any(Side::kJob) ? Side::kJob : Side::kSlot; }

bool has_graph(const Term& term) {
  if (term.is(Kind::kOperation)) return term.op != Operator::kSubscript;
  if (!term.is(Kind::kCall)) return false;
  return term.expr->function->takes == classad::Function::Takes::kBranches || term.expr->function->tests_for;
}

}  // namespace

std::optional<Typed> Lowering::lower(const Term& term) {
  if (term.reads.moving()) return std::nullopt;
  if (const auto known = lowered_.find(&term); known != lowered_.end()) return known->second;
  if (!term.is_mixed()) return lowered_[&term] = lower_input(term);
  const std::optional<Typed> typed = term.is(Kind::kChoice) ? lower_choice(term)
                                     : has_graph(term)      ? lower_composite(term)
                                                            : std::nullopt;
  return lowered_[&term] = typed ? typed : lower_as_table(term);
}

std::shared_ptr<const ValueColumn> Lowering::values_of(const Term& term, Side side) {
  auto& known = side == Side::kJob ? job_values_ : context_.slot_values;
  std::unique_lock lock(context_.guards_slot_values);
  if (const auto found = known.find(&term); found != known.end()) return found->second;
  lock.unlock();
  auto values =
      std::make_shared<ValueColumn>(tabulate(context_.match_inputs, term, side, indices(side), &context_.workers));
  lock.lock();
  return known.emplace(&term, std::move(values)).first->second;
}

bool Lowering::is_better_looked_up(const Term& clause, std::size_t least_strings) {
  if (std::min(jobs_.size(), context_.all_slots.size()) < least_strings || !MemberIndex::serves(clause)) return false;
  return std::ranges::all_of(kBothSides, [&](Side side) {
    const std::vector<Value>& values = values_of(*operand_of(clause, side), side)->values;
    const auto strings = static_cast<std::size_t>(std::ranges::count_if(values, &Value::is_string));
    return strings >= least_strings && values.size() - strings <= (side == Side::kSlot ? 2U : 0U);
  });
}

std::optional<Typed> Lowering::lower_input(const Term& term) {
  if (term.is(Kind::kConstant)) {
    return typed_nodes_.one_of({&term.value, 1},
                               [&](const std::vector<double>& one, auto) { return graph_.constant(one[0]); });
  }
  const Side side = side_of(term);
  const std::shared_ptr<const ValueColumn> column = values_of(term, side);
  return typed_nodes_.one_of(column->values, [&](std::vector<double> values, IrGraph::Width width) {
    return graph_.input(side, {column, &column->codes}, std::move(values), width);
  });
}

std::optional<Typed> Lowering::lower_composite(const Term& term) {
  std::vector<Typed> operands;
  for (const Term* child : term.children) {
    const std::optional<Typed> operand = lower(*child);
    if (!operand) return std::nullopt;
    operands.push_back(*operand);
    // The ads may show that a guard always holds, which spares the table behind it.
    if (operands.size() > 1 || term.is(Kind::kCall)) continue;
    if (term.op == Operator::kOr && operand->truthy == IrGraph::kTrue) return typed_nodes_.boolean(IrGraph::kTrue);
    if (term.op == Operator::kAnd && operand->falsy == IrGraph::kTrue) return typed_nodes_.boolean(IrGraph::kFalse);
  }
  if (term.is(Kind::kOperation)) return typed_nodes_.apply(term.op, operands);
  if (const auto type = term.expr->function->tests_for) return typed_nodes_.has_type(operands[0], *type);
  return typed_nodes_.if_then_else(operands[0], operands[1], operands[2]);
}

std::optional<Typed> Lowering::lower_choice(const Term& term) {
  const auto chosen = std::make_shared<const std::vector<std::uint32_t>>(children_chosen(term, indices(term.side)));
  std::vector<bool> in_use(term.children.size() + 1);
  for (const std::uint32_t child : *chosen) in_use[child] = true;
  if (static_cast<std::size_t>(std::count(in_use.begin(), in_use.end(), true)) > kMostAlternatives) return std::nullopt;
  std::optional<Typed> result = in_use.back() ? std::optional(typed_nodes_.boolean(IrGraph::kTrue)) : std::nullopt;
  for (std::size_t child = 0; child < term.children.size(); ++child) {
    if (!in_use[child]) continue;
    const std::optional<Typed> alternative = lower(*term.children[child]);
    if (!alternative) return std::nullopt;
    std::vector<double> takes_it(in_use.size());
    takes_it[child] = 1;
    result =
        result ? typed_nodes_.select(graph_.input(term.side, chosen, takes_it), *alternative, *result) : alternative;
  }
  return result;
}

/// Row by row, with a row for each class of jobs. Strings go to `strings`.
std::vector<Value> Lowering::cells_of(const Term& term, const BySide<EquivalenceClasses>& classes,
                                      std::deque<base::Arena>& strings) {
  constexpr std::size_t kCellsPerTask = 2048;
  const std::vector<std::uint32_t>& slots = classes.slot.firsts();
  std::optional<MemberIndex> index;
  if (MemberIndex::serves(term)) index.emplace(term, context_.match_inputs, slots);
  std::vector<Value> cells(classes.job.size() * slots.size(), Value::boolean(false));
  // With an index, a task takes whole rows.
  const std::size_t step = index ? slots.size() * (1 + 8 * kCellsPerTask / slots.size()) : kCellsPerTask;
  strings.resize(cells.size() / step + 1);
  context_.workers.for_ranges(cells.size(), step, [&](std::size_t first, std::size_t end) {
    TermEvaluator evaluator(context_.match_inputs);
    const auto job_of = [&](std::size_t cell) { return jobs_[classes.job.firsts()[cell / slots.size()]]; };
    const auto fill = [&](std::size_t cell) {
      cells[cell] = kept(evaluator.evaluate(term, {job_of(cell), slots[cell % slots.size()]}), strings[first / step]);
    };
    for (std::size_t cell = first; cell < end;) {
      const auto members =
          index && cell % slots.size() == 0 ? index->members_for(job_of(cell), evaluator) : std::nullopt;
      if (!index || !members) {
        fill(cell++);
        continue;
      }
      for (const std::uint32_t place : *members) cells[cell + place] = Value::boolean(true);
      for (const std::uint32_t place : index->others()) fill(cell + place);
      cell += slots.size();
    }
  });
  return cells;
}

std::optional<Typed> Lowering::lower_as_table(const Term& term) {
  if (term.reads.moving()) return std::nullopt;
  const auto classes_of = [&](Side side) {
    return classes_by_inputs(term, side, indices(side), [&](const Term& part) { return values_of(part, side); });
  };
  const BySide<EquivalenceClasses> classes{classes_of(Side::kJob), classes_of(Side::kSlot)};
  const std::size_t width = classes.slot.size();
  const std::size_t size = classes.job.size() * width;
  if (size > context_.most_cells_in_a_table) return std::nullopt;
  const auto cost = static_cast<std::int64_t>(size);
  if (context_.cells_left.fetch_sub(cost) < cost) {
    context_.cells_left += cost;
    return std::nullopt;
  }

  std::deque<base::Arena> strings;
  const std::vector<Value> cells = cells_of(term, classes, strings);
  const auto position = [&](Side side, std::size_t step) {
    std::vector<double> offsets(classes[side].size());
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<double>(i * step);
    return graph_.input(side, std::make_shared<const std::vector<std::uint32_t>>(classes[side].class_of()), offsets);
  };
  const NodeId row_start = position(Side::kJob, width);
  const NodeId column = position(Side::kSlot, 1);
  return typed_nodes_.one_of(cells, [&](std::vector<double> table, IrGraph::Width table_width) {
    return graph_.look_up(row_start, column, std::move(table), table_width);
  });
}

}  // namespace updraft::plan
