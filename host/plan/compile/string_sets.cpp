#include "host/plan/compile/string_sets.hpp"

#include <algorithm>

namespace updraft::plan {
namespace {

using classad::Operator;

bool suits(Operator comparison, Operator link) {
  return link == Operator::kAnd ? comparison == Operator::kNotEqual || comparison == Operator::kIsNot
                                : comparison == Operator::kEqual || comparison == Operator::kIs;
}

/// False if some link of the chain is not of the same kind as those before it.
bool collect_strings(const Term& term, Operator link, Term& look_up) {
  if (term.is(Term::Kind::kOperation) && term.op == link)
    return collect_strings(*term.children[0], link, look_up) && collect_strings(*term.children[1], link, look_up);
  const bool is_comparison =
      term.is(Term::Kind::kOperation) && suits(term.op, link) && term.children[1]->value.is_string();
  if (!is_comparison && !(term.is(Term::Kind::kLookUp) && suits(term.op, link))) return false;
  if (look_up.children.empty()) {
    look_up.children = {term.children[0]};
    look_up.op = term.op;
  }
  if (is_comparison) look_up.strings.push_back(term.children[1]->value.as_string());
  look_up.strings.insert(look_up.strings.end(), term.strings.begin(), term.strings.end());
  return look_up.children[0] == term.children[0] && look_up.op == term.op;
}

}  // namespace

const Term* as_look_up(const Term* chain, TermPool& pool) {
  if (!chain->is(Term::Kind::kOperation) || (chain->op != Operator::kAnd && chain->op != Operator::kOr)) return chain;
  const bool is_long =
      chain->steps >= kStepsOfALongChain || std::ranges::count(chain->children, Term::Kind::kLookUp, &Term::kind) > 0;
  Term look_up{.kind = Term::Kind::kLookUp};
  if (!is_long || chain->is_mixed() || !collect_strings(*chain, chain->op, look_up)) return chain;
  std::ranges::sort(look_up.strings, precedes_in_look_up);
  return pool.make(std::move(look_up));
}

}  // namespace updraft::plan
