#include "host/plan/compile/binder.hpp"

#include "host/classad/function.hpp"
#include "host/classad/syntax/parser.hpp"
#include "host/plan/compile/string_sets.hpp"

namespace updraft::plan {
namespace {

using classad::Expr;
using classad::Keyword;
using classad::Operator;
using classad::Value;
using Kind = Term::Kind;

// What is deeper or larger than this is left to the reference evaluator, which has limits of its own.
constexpr std::size_t kMaxDepth = 1000;
constexpr std::size_t kDepthOfReference = 8;
constexpr std::size_t kMaxSteps = 50'000;

const Term* case_of(const Term* term, const ads::Column& column, ads::Code code) {
  const bool chooses = term->is(Kind::kChoice) && term->column == &column;
  return chooses ? term->children[term->child_for(code)] : term;
}

}  // namespace

const Term* Binder::bind(const Expr& expr, Side side) {
  if (expr.is(Expr::Kind::kLiteral)) return pool_.constant(expr.value);
  if (depth_ >= kMaxDepth) return opaque(expr, side);
  ++depth_;
  const Term* term = translate(expr, side);
  --depth_;
  return term->height > kMaxDepth || term->steps > kMaxSteps ? opaque(expr, side) : term;
}

const Term* Binder::translate(const Expr& expr, Side side) {
  switch (expr.kind) {
    case Expr::Kind::kReference:
    case Expr::Kind::kSelection: return reference(expr, side);
    case Expr::Kind::kOperation: return operation(expr, side);
    case Expr::Kind::kCall: return call(expr, side);
    default: return opaque(expr, side);
  }
}

std::optional<Side> Binder::side_named(const Expr& scope, Side side) const {
  if (!scope.is(Expr::Kind::kReference) || !names_a_scope(scope) || match_inputs_[side].column(scope.name) != nullptr) {
    return std::nullopt;
  }
  if (keyword_of(scope.name) == Keyword::kMy) return side;
  return keyword_of(scope.name) == Keyword::kTarget ? std::optional(opposite(side)) : std::nullopt;
}

const Term* Binder::reference(const Expr& expr, Side side) {
  const bool unscoped = expr.is(Expr::Kind::kReference);
  const std::optional<Side> owner = unscoped ? side : side_named(expr.child(0), side);
  if (!owner || names_a_scope(expr)) return opaque(expr, side);
  const ads::Column* column = match_inputs_[*owner].column(expr.name);
  if (column != nullptr && !column->any_absent()) return definitions(*owner, *column);
  if (keyword_of(expr.name) == Keyword::kCurrentTime) {
    return attribute_or(*owner, column,
                        pool_.constant(Value::integer(static_cast<std::int64_t>(match_inputs_.globals.now))));
  }
  return attribute_or(*owner, column, unscoped ? attribute(opposite(side), expr.name) : pool_.constant({}));
}

const Term* Binder::attribute(Side side, const classad::Name& name) {
  return attribute_or(side, match_inputs_[side].column(name), pool_.constant(Value::undefined()));
}

const Term* Binder::attribute_or(Side side, const ads::Column* column, const Term* absent) {
  if (column == nullptr) return absent;
  const Term* defined = definitions(side, *column);
  if (absent->is(Kind::kConstant) && absent->value.is_undefined()) return defined;
  std::vector<Alternative> alternatives{{ads::kAbsent, absent}};
  for (ads::Code code = 1; code < column->code_count(); ++code) {
    alternatives.push_back({code, case_of(defined, *column, code)});
  }
  return pool_.choice(side, *column, std::move(alternatives));
}

const Term* Binder::definitions(Side side, const ads::Column& column) {
  if (const auto [known, added] = attributes_[side].try_emplace(&column); !added) {
    if (known->second != nullptr) return known->second;
    // It refers to itself, at least across several ads. The reference evaluator finds out pair by pair.
    LooseReads loose(match_inputs_, pool_.arena());
    loose.add(column.name());
    return pool_.make({.kind = Kind::kAttribute, .side = side, .column = &column, .reads = loose.close()});
  }
  depth_ += kDepthOfReference;
  const Term* term = bind_definitions(side, column);
  depth_ -= kDepthOfReference;
  return attributes_[side][&column] = term;
}

const Term* Binder::bind_definitions(Side side, const ads::Column& column) {
  Term own{.kind = Kind::kAttribute, .side = side, .column = &column};
  if (column.is_moving()) return pool_.make(own);
  if (column.is_uniform()) return bind(*column.definition(1), side);
  // All definitions that read only their own ad stay one leaf, which is tabulated later.
  std::vector<Alternative> alternatives;
  std::vector<ads::Code> own_codes(column.any_absent() ? 1 : 0, ads::kAbsent);
  for (ads::Code code = 1; code < column.code_count(); ++code) {
    const Expr& definition = *column.definition(code);
    const Term* term = definition.is(Expr::Kind::kLiteral) ? nullptr : bind(definition, side);
    if (term != nullptr && !term->reads.only(side)) {
      alternatives.push_back({code, term});
      continue;
    }
    own_codes.push_back(code);
    if (term != nullptr) own.reads.add(term->reads);
  }
  const Term* leaf = pool_.make(own);
  if (alternatives.empty()) return leaf;
  for (const ads::Code code : own_codes) alternatives.push_back({code, leaf});
  return pool_.choice(side, column, std::move(alternatives));
}

const Term* Binder::operation(const Expr& expr, Side side) {
  if (expr.op == Operator::kParentheses) return bind(expr.child(0), side);
  if (expr.op == Operator::kSubscript && names_a_scope(expr.child(0))) {
    return side_named(expr.child(0), side) ? computed_name(expr, side, LooseReads::Use::kAsName) : opaque(expr, side);
  }
  Term term{.kind = Kind::kOperation, .op = expr.op};
  if (expr.op == Operator::kConditional) return conditional(expr, side, term);
  const Term* first = bind(expr.child(0), side);
  if (expr.op == Operator::kElvis && first->is(Kind::kConstant)) {
    return first->value.is_undefined() ? bind(expr.child(1), side) : first;
  }
  term.children.push_back(first);
  const bool decided = (expr.op == Operator::kAnd && first->outcomes.always(false)) ||
                       (expr.op == Operator::kOr && first->outcomes.always(true));
  if (expr.children.size() == 2) {
    term.children.push_back(decided ? pool_.constant(Value::boolean(expr.op == Operator::kOr))
                                    : bind(expr.child(1), side));
  }
  return as_look_up(folded(std::move(term)), pool_);
}

const Term* Binder::conditional(const Expr& expr, Side side, Term shape) {
  const Term* condition = bind(expr.child(0), side);
  if (condition->is(Kind::kConstant) && condition->value.truth()) {
    return bind(expr.child(condition->value.is_true() ? 1 : 2), side);
  }
  const Outcomes outcomes = condition->outcomes;
  const bool evaluates_both = shape.is(Kind::kOperation) && outcomes.may_lack_truth;
  const auto branch = [&](std::size_t index, bool live) {
    return live || evaluates_both ? bind(expr.child(index), side) : pool_.constant(Value::integer(0));
  };
  shape.children = {condition, branch(1, outcomes.may_be_true), branch(2, outcomes.may_be_false)};
  return folded(std::move(shape));
}

const Term* Binder::call(const Expr& expr, Side side) {
  using Takes = classad::Function::Takes;
  if (expr.function == nullptr || !expr.function->accepts(expr.children.size())) return pool_.constant(Value::error());
  if (expr.name == "eval") return computed_name(expr, side, LooseReads::Use::kAsExpression);
  if (expr.function->takes == Takes::kExpressions) return opaque(expr, side);
  Term term{.kind = Kind::kCall, .side = side, .expr = &expr};
  if (expr.function->takes == Takes::kBranches) return conditional(expr, side, term);
  for (const Expr* argument : expr.children) term.children.push_back(bind(*argument, side));
  return folded(std::move(term));
}

const Term* Binder::opaque(const Expr& expr, Side side) {
  Term term{.kind = Kind::kOpaque, .side = side, .expr = &expr};
  if (const Term* known = pool_.find(term)) return known->reads.none() ? folded(term) : known;
  LooseReads loose(match_inputs_, pool_.arena());
  loose.add(expr);
  term.reads = loose.close();
  return folded(std::move(term));
}

/// `TARGET[key]` or `eval(key)`. If one side decides the key, its values tell which attributes are read.
const Term* Binder::computed_name(const Expr& expr, Side side, LooseReads::Use use) {
  const Term* key = bind(*expr.children.back(), side);
  if (key->is_mixed()) return opaque(expr, side);
  const Side owner = key->reads.only(side) && !match_inputs_[side].empty() ? side : opposite(side);
  const ValueColumn keys = tabulate(match_inputs_, *key, owner, ads::all_indices(match_inputs_[owner].size()));
  LooseReads loose(match_inputs_, pool_.arena());
  for (const Value& value : keys.values) loose.add(value, use);
  Term term{.kind = Kind::kOpaque, .side = side, .expr = &expr, .reads = loose.close()};
  term.reads.add(key->reads);
  return folded(std::move(term));
}

const Term* Binder::folded(Term term) {
  const Term* made = pool_.make(std::move(term));
  if (!made->reads.none()) return made;
  const Value value = evaluator_.evaluate(*made, {});
  return value.is_compound() ? made : pool_.constant(value);
}

ValueColumn evaluate_each(const ads::AdList& list, const Expr& expr, classad::EvalGlobals globals) {
  const ads::AdList nobody;
  Binder binder({list, nobody, globals});
  return tabulate(binder.match_inputs(), *binder.bind(expr, Side::kJob), Side::kJob, ads::all_indices(list.size()));
}

ValueColumn evaluate_each(const ads::AdList& list, std::string_view source, classad::EvalGlobals globals) {
  if (base::is_name(source)) return evaluate_each(list, Expr{.kind = Expr::Kind::kReference, .name = source}, globals);
  return evaluate_each(list, classad::Expression(source).tree(), globals);
}

ads::AdList select_where(const ads::AdList& list, std::string_view condition) {
  const ValueColumn holds = evaluate_each(list, condition);
  return list.select(ads::indices_where(list.size(), [&](std::uint32_t ad) { return holds[ad].is_true(); }));
}

}  // namespace updraft::plan
