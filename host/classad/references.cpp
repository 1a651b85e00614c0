#include "host/classad/references.hpp"

namespace updraft::classad {
namespace {

void collect(const Expr& expr, std::vector<Reference>& found) {
  if (const std::optional<Reference> reference = as_reference(expr)) found.push_back(*reference);
  for (const Expr* child : expr.children) collect(*child, found);
}

}  // namespace

std::optional<Reference> as_reference(const Expr& expr) {
  if (expr.is(Expr::Kind::kReference) && keyword_of(expr.name) == Keyword::kNone)
    return Reference{expr.name, Keyword::kNone};
  if (!expr.is(Expr::Kind::kSelection) || !expr.child(0).is(Expr::Kind::kReference)) return std::nullopt;
  const Keyword scope = keyword_of(expr.child(0).name);
  return scope == Keyword::kMy || scope == Keyword::kTarget ? std::optional(Reference{expr.name, scope}) : std::nullopt;
}

std::vector<Reference> references_in(const Expr& expr) {
  std::vector<Reference> found;
  collect(expr, found);
  return found;
}

const Expr& without_parentheses(const Expr& expr) {
  return expr.is(Expr::Kind::kOperation) && expr.op == Operator::kParentheses ? without_parentheses(expr.child(0))
                                                                              : expr;
}

}  // namespace updraft::classad
