#include "host/plan/compile/input_classes.hpp"

#include <algorithm>
#include <unordered_set>

#include "host/base/ascii.hpp"
#include "host/base/mapped.hpp"
#include "host/classad/function.hpp"

namespace updraft::plan {

std::vector<std::uint32_t> children_chosen(const Term& choice, std::span<const std::uint32_t> indices) {
  return base::mapped(indices, [&](std::uint32_t index) {
    return static_cast<std::uint32_t>(choice.child_for(choice.column->codes()[index]));
  });
}

EquivalenceClasses classes_by_inputs(const Term& term, Side side, std::span<const std::uint32_t> indices,
                                     const ValuesOf& values_of) {
  EquivalenceClasses classes(indices.size());
  std::unordered_set<const Term*> seen;
  for (std::vector pending{&term}; !pending.empty();) {
    const Term& part = *pending.back();
    pending.pop_back();
    if (!part.reads.any(side) || !seen.insert(&part).second) continue;
    if (!part.is_mixed()) {
      const std::shared_ptr<const ValueColumn> column = values_of(part);
      classes.refine(column->codes, column->values.size());
    } else if (part.children.empty() || part.children.size() > kMostAlternatives) {
      for (const ads::Column* column : part.reads[side]) classes.refine(*column, indices);
    } else {
      if (part.is(Term::Kind::kChoice) && part.side == side)
        classes.refine(children_chosen(part, indices), part.children.size() + 1);
      pending.insert(pending.end(), part.children.begin(), part.children.end());
    }
  }
  return classes;
}

const Term* operand_of(const Term& term, Side side) {
  const auto found = std::ranges::find_if(
      term.children, [&](const Term* child) { return child->reads.any(side) && child->reads.only(side); });
  return found != term.children.end() ? *found : nullptr;
}

bool MemberIndex::serves(const Term& term) {
  if (term.is(Term::Kind::kOperation) && (term.op == classad::Operator::kEqual || term.op == classad::Operator::kIs))
    return operand_of(term, Side::kJob) != nullptr && operand_of(term, Side::kSlot) != nullptr;
  return term.is(Term::Kind::kCall) && term.children.size() == 2 &&
         (term.expr->name == "stringListMember" || term.expr->name == "stringListIMember") &&
         operand_of(term, Side::kSlot) == term.children[0] && operand_of(term, Side::kJob) == term.children[1];
}

MemberIndex::MemberIndex(const Term& term, const MatchInputs& match_inputs, std::span<const std::uint32_t> slots)
    : of_job_(operand_of(term, Side::kJob)),
      is_list_(term.is(Term::Kind::kCall)),
      ignores_case_(is_list_ ? term.expr->name == "stringListIMember" : term.op == classad::Operator::kEqual) {
  const ValueColumn values = tabulate(match_inputs, *operand_of(term, Side::kSlot), Side::kSlot, slots);
  for (std::uint32_t place = 0; place < slots.size(); ++place) {
    const std::string_view text = values[place].string_or("");
    (values[place].is_string() ? places_[texts_.keep_text(ignores_case_ ? base::lower(text) : text)] : others_)
        .push_back(place);
  }
}

std::optional<std::vector<std::uint32_t>> MemberIndex::members_for(std::uint32_t job, TermEvaluator& evaluator) const {
  const classad::Value list = evaluator.evaluate(*of_job_, {job, 0});
  if (!list.is_string()) return std::nullopt;
  const std::string lower = ignores_case_ ? base::lower(list.as_string()) : "";
  const std::string_view text = ignores_case_ ? lower : list.as_string();
  std::vector<std::uint32_t> members;
  for (const std::string_view item :
       is_list_ ? base::list_items(text, classad::kSeparatorsOfMembers) : std::vector{text}) {
    if (const auto found = places_.find(item); found != places_.end())
      members.insert(members.end(), found->second.begin(), found->second.end());
  }
  return members;
}

}  // namespace updraft::plan
