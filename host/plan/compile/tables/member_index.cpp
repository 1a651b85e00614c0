#include "host/plan/compile/tables/member_index.hpp"

#include <algorithm>

#include "host/base/ascii.hpp"
#include "host/classad/function.hpp"

namespace updraft::plan {

const Term* operand_of(const Term& term, Side side) {
  const auto found = std::ranges::find_if(
      term.children, [&](const Term* child) { return child->reads.any(side) && child->reads.only(side); });
  return found != term.children.end() ? *found : nullptr;
}

std::optional<MemberIndex::Form> MemberIndex::form_of(const Term& term) {
  using enum Cut;
  if (operand_of(term, Side::kJob) == nullptr || operand_of(term, Side::kSlot) == nullptr) return std::nullopt;
  if (term.is(Term::Kind::kOperation) && (term.op == classad::Operator::kEqual || term.op == classad::Operator::kIs))
    return Form{{kWhole, kWhole}, term.op == classad::Operator::kEqual};
  if (!term.is(Term::Kind::kCall) || (term.children.size() > 2 && !term.children[2]->value.is_string()))
    return std::nullopt;
  const classad::Name& name = term.expr->name;
  const classad::Value given = term.children.size() > 2 ? term.children[2]->value : classad::Value();
  const std::string_view separators = given.string_or(classad::kSeparatorsOfMembers);
  const bool job_is_first = term.children[0]->reads.any(Side::kJob);
  if (name == "stringListMember" || name == "stringListIMember")
    return Form{job_is_first ? BySide<Cut>{kWhole, kIntoItems} : BySide<Cut>{kIntoItems, kWhole},
                name == "stringListIMember", separators};
  if (job_is_first && (name == "stringListSubsetMatch" || name == "stringListISubsetMatch"))
    return Form{{kIntoItems, kIntoItems}, name == "stringListISubsetMatch", separators, true};
  if (name == "stringListsIntersect")
    return Form{{kIntoUntrimmedItems, kIntoUntrimmedItems}, false, classad::separators_of_intersection(given)};
  return std::nullopt;
}

MemberIndex::MemberIndex(const Term& term, const MatchInputs& match_inputs, std::span<const std::uint32_t> slots)
    : of_job_(operand_of(term, Side::kJob)),
      form_(form_of(term).value()) {  // NOLINT(bugprone-unchecked-optional-access)
  const ValueColumn values = tabulate(match_inputs, *operand_of(term, Side::kSlot), Side::kSlot, slots);
  for (std::uint32_t place = 0; place < slots.size(); ++place) {
    (values[place].is_string() ? strings_ : others_).push_back(place);
    if (!values[place].is_string()) continue;
    for (const std::string_view item : items_of(texts_.keep_text(values[place].as_string()), Side::kSlot))
      places_[form_.ignores_case ? texts_.keep_text(base::lower(item)) : item].push_back(place);
  }
}

std::vector<std::string_view> MemberIndex::items_of(std::string_view text, Side side) const {
  if (form_.cuts[side] == Cut::kWhole) return {text};
  return form_.cuts[side] == Cut::kIntoItems ? base::list_items(text, form_.separators)
                                             : base::split(text, form_.separators);
}

std::span<const std::uint32_t> MemberIndex::places_with(std::string_view item) const {
  const auto found = form_.ignores_case ? places_.find(base::lower(item)) : places_.find(item);
  return found != places_.end() ? std::span(found->second) : std::span<const std::uint32_t>();
}

/// The empty text is within every list, but a list of only separators is within none.
void MemberIndex::find_supersets(std::string_view text, std::vector<std::uint32_t>& members) const {
  const std::vector<std::string_view> items = items_of(text, Side::kJob);
  const std::span<const std::uint32_t> first = text.empty()    ? strings_
                                               : items.empty() ? std::span<const std::uint32_t>()
                                                               : places_with(items.front());
  members.assign(first.begin(), first.end());
  for (std::size_t index = 1; index < items.size(); ++index) {
    std::vector<std::uint32_t> both;
    std::ranges::set_intersection(members, places_with(items[index]), std::back_inserter(both));
    members = std::move(both);
  }
}

bool MemberIndex::find(std::uint32_t job, TermEvaluator& evaluator, std::vector<std::uint32_t>& members) const {
  members.clear();
  const classad::Value own = evaluator.evaluate(*of_job_, {job, 0});
  if (!own.is_string()) return false;
  if (form_.needs_all) {
    find_supersets(own.as_string(), members);
    return true;
  }
  for (const std::string_view item : items_of(own.as_string(), Side::kJob))
    std::ranges::copy(places_with(item), std::back_inserter(members));
  return true;
}

}  // namespace updraft::plan
