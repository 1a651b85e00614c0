#include "host/plan/compile/lowering.hpp"

#include <algorithm>

#include "host/classad/function.hpp"
#include "host/plan/compile/tables/member_index.hpp"

namespace updraft::plan {
namespace {

using classad::Operator;
using classad::Value;
using Kind = Term::Kind;

Side side_of(const Term& one_sided) { return one_sided.reads.any(Side::kJob) ? Side::kJob : Side::kSlot; }

bool has_graph(const Term& term) {
  if (term.is(Kind::kOperation)) return term.op != Operator::kSubscript;
  if (!term.is(Kind::kCall)) return false;
  return term.expr->function->takes == classad::Function::Takes::kBranches || term.expr->function->tests_for ||
         TypedNodes::is_conversion(term.expr->name);
}

}  // namespace

std::optional<std::size_t> Lowering::number_of(const Term& term) const {
  if (!term.is(Kind::kAttribute)) return std::nullopt;
  const auto place = static_cast<std::size_t>(std::ranges::find(context_.moving, term.column, &MovingNumber::column) -
                                              context_.moving.begin());
  return place < std::min(context_.moving.size(), kMostMovingNumbers) ? std::optional(place) : std::nullopt;
}

/// It is asked first, lest tables be filled for a term that cannot be lowered. It notes the numbers that it meets.
bool Lowering::can_follow(const Term& term) {
  if (!term.reads.moving() || followed_.contains(&term)) return true;
  if (const std::optional<std::size_t> number = number_of(term)) return moving_ |= NumberSet{1} << *number, true;
  if (!term.is(Kind::kChoice) && !has_graph(term)) return false;
  return std::ranges::all_of(term.children, [&](const Term* child) { return can_follow(*child); }) &&
         followed_.insert(&term).second;
}

Typed Lowering::lower_moving(std::size_t number) {
  const auto& [side, column, type, low, high] = context_.moving[number];
  const auto has_it = std::make_shared<const std::vector<std::uint32_t>>(base::mapped(
      indices(side), [&codes = column->codes()](std::uint32_t ad) { return codes[ad] != ads::kAbsent ? 1U : 0U; }));
  const NodeId is_present = column->any_absent() ? graph_.input(side, has_it, {0, 1}) : IrGraph::kTrue;
  return typed_nodes_.number_where(is_present, graph_.moving(number, {low, high}), type);
}

std::optional<Typed> Lowering::lower(const Term& term) {
  if (!can_follow(term)) return std::nullopt;
  if (const auto known = lowered_.find(&term); known != lowered_.end()) return known->second;
  if (const std::optional<std::size_t> number = number_of(term)) return lowered_[&term] = lower_moving(*number);
  if (!term.is_mixed()) return lowered_[&term] = lower_input(term);
  const std::optional<Typed> typed = term.is(Kind::kChoice) ? lower_choice(term)
                                     : has_graph(term)      ? lower_composite(term)
                                                            : std::nullopt;
  return lowered_[&term] = typed ? typed : lower_as_table(term);
}

std::shared_ptr<const ValueColumn> Lowering::values_of(const Term& term, Side side) {
  const bool is_for_all = side == Side::kSlot || is_for_all_jobs_;
  auto& known = is_for_all ? context_.values[side] : job_values_;
  std::unique_lock lock(context_.guards_values);
  if (const auto found = known.find(&term); found != known.end()) return found->second;
  lock.unlock();
  // Plain attributes with different texts have different values, but for such as 7 and 07.
  const bool is_plain = term.is(Kind::kAttribute) && term.reads[side].size() == 1;
  auto values =
      std::make_shared<ValueColumn>(tabulate(context_.match_inputs, term, side, indices(side), &context_.workers,
                                             is_plain ? Codes::kByInput : Codes::kByValue));
  lock.lock();
  return known.emplace(&term, std::move(values)).first->second;
}

std::vector<bool> Lowering::passed_by_job_alone(const Term& clause) {
  std::vector<bool> passed(jobs_.size());
  const Term* first = &clause;
  while (first->is_mixed() && first->is(Kind::kOperation) && first->op == Operator::kOr) first = first->children[0];
  if (!first->reads.only(Side::kJob) || clause.reads.moving()) return passed;
  const std::shared_ptr<const ValueColumn> values = values_of(*first, Side::kJob);
  for (std::size_t job = 0; job < passed.size(); ++job) passed[job] = (*values)[job].is_true();
  return passed;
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
  if (TypedNodes::is_conversion(term.expr->name)) return typed_nodes_.convert(term.expr->name, operands[0]);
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

std::optional<Typed> Lowering::lower_as_table(const Term& term) {
  if (term.reads.moving()) return std::nullopt;
  const BySide<ValuesOf> values{[&](const Term& part) { return values_of(part, Side::kJob); },
                                [&](const Term& part) { return values_of(part, Side::kSlot); }};
  return Tabler(term, context_.match_inputs, jobs_, values, context_.workers)
      .look_up(context_.cells, typed_nodes_, graph_);
}

}  // namespace updraft::plan
