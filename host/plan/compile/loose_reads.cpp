#include "host/plan/compile/loose_reads.hpp"

#include <algorithm>

#include "host/classad/syntax/parser.hpp"

namespace updraft::plan {

using classad::Expr;
using classad::Keyword;

bool names_a_scope(const Expr& expr) {
  const Keyword keyword = keyword_of(expr.name);
  if (keyword == Keyword::kNone || keyword == Keyword::kCurrentTime) return false;
  return expr.is(Expr::Kind::kReference) || expr.is(Expr::Kind::kSelection);
}

bool computes_a_name(const Expr& expr) {
  const bool is_subscript = expr.is(Expr::Kind::kOperation) && expr.op == classad::Operator::kSubscript;
  return (is_subscript && names_a_scope(expr.child(0))) || (expr.is(Expr::Kind::kCall) && expr.name == "eval") ||
         std::ranges::any_of(expr.children, [](const Expr* child) { return computes_a_name(*child); });
}

void LooseReads::add(const classad::Name& name) {
  if (names_.contains(name)) return;
  names_.insert(arena_.keep_text(name.spelling()));
  for (const Side side : kBothSides) {
    if (const ads::Column* column = match_inputs_[side].column(name)) reads_.add(side, *column);
  }
  std::ranges::copy_if(definitions(name), std::back_inserter(pending_),
                       [](const Expr* definition) { return !definition->is(Expr::Kind::kLiteral); });
}

void LooseReads::add(const classad::Value& computed, Use use) {
  if (computed.is_compound() && use == Use::kAsExpression) reads_everything_ = true;  // `eval` would print it first.
  if (!computed.is_string()) return;
  if (use == Use::kAsName) {
    add(classad::Name(computed.as_string()));
  } else if (evaluated_texts_.emplace(computed.as_string()).second) {
    try {
      add(classad::parse(arena_.keep_text(computed.as_string()), classad::Syntax::kNew, arena_));
    } catch (const classad::SyntaxError&) {  // NOLINT(bugprone-empty-catch): `eval` gives error, and reads nothing.
    }
  }
}

Reads LooseReads::close() {
  while (!pending_.empty()) {
    while (!pending_.empty()) {
      const Expr* next = pending_.back();
      pending_.pop_back();
      visit(*next);
    }
    follow_keys();
  }
  if (!reads_everything_) return reads_;
  for (const Side side : kBothSides) {
    reads_.add(side, match_inputs_[side].identity());
    for (const ads::Column* column : match_inputs_[side].added_columns()) reads_.add(side, *column);
  }
  return reads_;
}

void LooseReads::visit(const Expr& expr) {
  if (names_a_scope(expr)) reads_everything_ = true;  // A whole ad is used as a value.
  if (expr.is(Expr::Kind::kReference) || expr.is(Expr::Kind::kSelection)) add(expr.name);
  if (expr.is(Expr::Kind::kBinding)) nested_definitions_.emplace(expr.name, &expr.child(0));
  if (expr.is(Expr::Kind::kCall) && expr.name == "random") add(classad::Name("Name"));
  if (expr.is(Expr::Kind::kCall) && expr.name == "eval" && expr.children.size() == 1) {
    visit_key(expr.child(0), Use::kAsExpression);
  }
  std::span<const Expr* const> children = expr.children;
  const bool subscript = expr.is(Expr::Kind::kOperation) && expr.op == classad::Operator::kSubscript;
  if ((subscript || expr.is(Expr::Kind::kSelection)) && names_a_scope(expr.child(0))) {
    if (subscript) visit_key(expr.child(1), Use::kAsName);
    const Expr* scope = children.front();
    for (; names_a_scope(*scope); scope = scope->children.front()) {
      add(scope->name);  // An ad may define it.
      if (scope->children.empty()) break;
    }
    if (!names_a_scope(*scope)) add(*scope);
    children = children.subspan(1);
  }
  pending_.insert(pending_.end(), children.begin(), children.end());
}

void LooseReads::visit_key(const Expr& key, Use use) {
  const bool is_attribute = key.is(Expr::Kind::kReference) || key.is(Expr::Kind::kSelection);
  if (key.is(Expr::Kind::kLiteral)) {
    add(key.value, use);
  } else if (is_attribute && (key.children.empty() || names_a_scope(key.child(0)))) {
    keys_.emplace_back(key.name, use);
  } else {
    reads_everything_ = true;
  }
}

/// A key that is an attribute has one of that attribute's definitions, wherever it is looked up.
void LooseReads::follow_keys() {
  for (const auto& [name, use] : keys_) {
    std::vector<const Expr*> candidates = definitions(name);
    const auto [first, end] = nested_definitions_.equal_range(name);
    std::transform(first, end, std::back_inserter(candidates), [](const auto& entry) { return entry.second; });
    for (const Expr* candidate : candidates) {
      reads_everything_ = reads_everything_ || !candidate->is(Expr::Kind::kLiteral);
      add(candidate->value, use);
    }
    for (const Side side : kBothSides) {
      const ads::Column* column = match_inputs_[side].column(name);
      reads_everything_ = reads_everything_ || (column != nullptr && column->is_moving());
    }
  }
}

std::vector<const Expr*> LooseReads::definitions(const classad::Name& name) const {
  std::vector<const Expr*> found;
  for (const Side side : kBothSides) {
    if (const ads::Column* column = match_inputs_[side].column(name))
      std::ranges::copy(column->definitions(), std::back_inserter(found));
  }
  return found;
}

}  // namespace updraft::plan
