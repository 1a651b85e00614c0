#include "host/classad/evaluator.hpp"

#include <vector>

#include "host/classad/function.hpp"
#include "host/classad/limits.hpp"

namespace updraft::classad {
namespace {

/// What lies above both ads of a match. It defines nothing.
constexpr Scope kRoot;

/// The value of a keyword in `scope`, if the name is one.
std::optional<Value> keyword_value(const Name& name, const Scope& scope, Epoch now) {
  switch (keyword_of(name)) {
    case Keyword::kMy: return Value::ad(scope);
    case Keyword::kParent: return Value::ad(scope.parent != nullptr ? *scope.parent : kRoot);
    case Keyword::kRoot: return Value::ad(kRoot);
    case Keyword::kCurrentTime: return Value::integer(static_cast<std::int64_t>(now));
    case Keyword::kTarget:  // Unlike the others, it yields to a definition in any enclosing ad.
      if (scope.ad != nullptr) return Value::ad(*scope.fallback);
      break;
    case Keyword::kNone: break;
  }
  return std::nullopt;
}

}  // namespace

void Evaluator::restart() {
  if (arena_.bytes() > 0) arena_.clear();
  steps_left_ = kMaxEvaluationSteps;
  depth_ = 0;
  reference_depth_ = 0;
}

Value Evaluator::evaluate(const Expr& expr, const Ad& my, const Ad& target) {
  restart();
  const MatchedAds match(my, target);
  return evaluate(expr, Context::of(match.first()));
}

Value Evaluator::evaluate(const Expr& expr, Context context) {
  if (--steps_left_ < 0 || depth_ >= kMaxEvaluationDepth || arena_.bytes() > kMaxEvaluationBytes) {
    return Value::aborted();
  }
  if (expr.is(Expr::Kind::kLiteral)) return expr.value;
  ++depth_;
  const Value value = dispatch(expr, context);
  --depth_;
  return value;
}

Value Evaluator::dispatch(const Expr& expr, Context context) {
  const auto child = [&](std::size_t index) { return evaluate(expr.child(index), context); };
  switch (expr.kind) {
    case Expr::Kind::kReference:
    case Expr::Kind::kRootReference: return evaluate(definition(expr, context));
    case Expr::Kind::kSelection: return select(child(0), expr.name, context);
    case Expr::Kind::kOperation: return operate(expr.op, expr.children.size(), child);
    case Expr::Kind::kCall: return expr.function != nullptr ? invoke(expr, *this, context, child) : Value::error();
    case Expr::Kind::kList: return Value::list(expr, context.written, Value::ListKind::kWritten);
    case Expr::Kind::kAd: return Value::ad(*arena_.keep(Scope{.nested = &expr, .parent = context.written}));
    default: return expr.value;
  }
}

Value Evaluator::evaluate(Found found) {
  if (found.expr == nullptr) return Value::undefined();
  if (reference_depth_ >= kMaxReferenceDepth) return Value::aborted();
  ++reference_depth_;
  const Value value = evaluate(*found.expr, Context{found.scope, found.scope});
  --reference_depth_;
  return value;
}

Evaluator::Found Evaluator::definition(const Expr& reference, Context context) {
  if (reference.is(Expr::Kind::kReference)) return look_up_unscoped(reference.name, *context.current);
  if (reference.is(Expr::Kind::kRootReference)) return {};
  const Value base = evaluate(reference.child(0), context);
  return base.is(Type::kAd) ? look_up(reference.name, *base.scope()) : Found();
}

Evaluator::Found Evaluator::look_up(const Name& name, const Scope& start) {
  for (const Scope* scope = &start; scope != nullptr; scope = scope->parent) {
    if (const Expr* expr = scope->find(name)) return {expr, scope};
    if (const auto value = keyword_value(name, *scope, globals_.now))
      return {arena_.keep(Expr{.value = *value}), scope};
  }
  return {};
}

Evaluator::Found Evaluator::look_up_unscoped(const Name& name, const Scope& start) {
  const Found found = look_up(name, start);
  return found.expr != nullptr || start.fallback == nullptr ? found : look_up(name, *start.fallback);
}

Value Evaluator::subscript(const Value& base, const Value& index) {
  if (base.is_aborted() || index.is_aborted()) return Value::aborted();
  if (base.is_error() || index.is_error()) return Value::error();
  if (base.is_undefined() || index.is_undefined()) return Value::undefined();
  Found found{.scope = base.scope()};
  if (base.is(Type::kAd) && index.is_string()) {
    found.expr = base.scope()->find(index.as_string());
  } else if (base.is(Type::kList) && index.is(Type::kInteger)) {
    const auto position = static_cast<std::uint32_t>(index.as_integer());
    if (position >= base.as_list().children.size()) return Value::error();
    found.expr = &base.as_list().child(position);
  } else {
    return Value::error();
  }
  const Value element = evaluate(found);
  return element.is_aborted() ? Value::error() : element;
}

Value Evaluator::select(const Value& base, const Name& name, Context context) {
  if (base.is(Type::kAd)) return evaluate(look_up(name, *base.scope()));
  if (!base.is(Type::kList)) return base.is_undefined() || base.is_aborted() ? base : Value::error();
  if (depth_ >= kMaxEvaluationDepth) return Value::aborted();
  std::vector<Value> selected;
  for (const Expr* element : base.as_list().children) {
    const Value value = evaluate(*element, Context{context.current, base.scope()});
    ++depth_;  // A list may hold itself.
    selected.push_back(select(value, name, context));
    --depth_;
    if (selected.back().is_aborted()) return selected.back();
  }
  return make_list(selected, Value::ListKind::kWritten);
}

Value Evaluator::make_string(std::string_view text) {
  return text.size() > kMaxEvaluationBytes ? Value::aborted() : Value::string(arena_.keep_text(text));
}

Value Evaluator::make_list(std::span<const Value> elements, Value::ListKind kind) {
  if (elements.size() * sizeof(Expr) > kMaxEvaluationBytes) return Value::aborted();
  const auto literals =
      base::mapped(elements, [&](const Value& one) -> const Expr* { return arena_.keep(Expr{.value = one}); });
  const Expr list{.kind = Expr::Kind::kList, .children = arena_.keep_all<const Expr*>(literals)};
  return Value::list(*arena_.keep(list), &kRoot, kind);
}

}  // namespace updraft::classad
