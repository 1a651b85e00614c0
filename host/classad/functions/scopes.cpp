// The functions that look at expressions or scopes rather than at values, and those that ask about the site.
#include <algorithm>
#include <set>
#include <string>

#include "host/classad/functions/families.hpp"
#include "host/classad/regex.hpp"
#include "host/classad/syntax/parser.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "host/classad/user_maps.hpp"

namespace updraft::classad {
namespace {

using Found = Evaluator::Found;

bool names_an_attribute(const Expr& expr) {
  return expr.is(Expr::Kind::kReference) || expr.is(Expr::Kind::kRootReference) || expr.is(Expr::Kind::kSelection);
}

Value argument(const Call& call, std::size_t index) {
  return call.evaluator.evaluate(call.expr.child(index), call.context);
}

Value evaluate_text(const Call& call) {
  const Value source = to_string(argument(call, 0), call.evaluator);
  if (!source.is_string()) return source.is_aborted() ? source : Value::error();
  const Expr* expr = nullptr;
  try {
    expr = &parse(source.as_string(), Syntax::kNew, call.evaluator.arena());
  } catch (const SyntaxError&) {
    return Value::error();
  }
  return call.evaluator.evaluate(Found{expr, call.context.current});
}

Value unparse_attribute(const Call& call) {
  const Expr& reference = call.expr.child(0);
  if (!names_an_attribute(reference)) return Value::error();
  const Expr* definition = reference.is(Expr::Kind::kReference) ? call.context.current->find(reference.name) : nullptr;
  return call.evaluator.make_string(definition != nullptr ? unparse(*definition, Layout::kIndented) : "");
}

/// The names that a definition reaches but its own ad does not define.
class Unresolved {
 public:
  Unresolved(Evaluator& evaluator, Found definition) : evaluator_(evaluator), pending_{definition} {
    while (!pending_.empty()) {
      const Found next = pending_.back();
      pending_.pop_back();
      if (seen_.insert(next.expr).second) visit(*next.expr, *next.scope);
    }
  }

  [[nodiscard]] const auto& names() const { return names_; }

 private:
  struct IgnoringCase {
    bool operator()(const std::string& a, const std::string& b) const { return base::compare_ignoring_case(a, b) < 0; }
  };

  void visit(const Expr& expr, const Scope& scope) {
    if (!names_an_attribute(expr)) {
      for (const Expr* child : expr.children) pending_.push_back({child, &scope});
      return;
    }
    const Found found = evaluator_.definition(expr, Context::of(scope));
    const bool crossed_over = expr.is(Expr::Kind::kReference) && found.scope == scope.fallback;
    if (found.expr != nullptr && !crossed_over) {
      pending_.push_back(found);
    } else if (expr.is(Expr::Kind::kSelection) &&
               evaluator_.evaluate(expr.child(0), Context::of(scope)).is_undefined()) {
      names_.insert(unparse(expr));
    } else {
      names_.emplace(expr.name.spelling());
    }
  }

  Evaluator& evaluator_;
  std::vector<Found> pending_;
  std::set<const Expr*> seen_;
  std::set<std::string, IgnoringCase> names_;
};

/// The unresolved names joined by commas or, with a pattern, whether any of them matches it.
Value unresolved(const Call& call) {
  if (!names_an_attribute(call.expr.child(0))) return Value::error();
  const Found definition = call.evaluator.definition(call.expr.child(0), call.context);
  if (definition.expr == nullptr) return Value::undefined();
  const Unresolved walk(call.evaluator, definition);
  if (call.expr.children.size() == 1) {
    std::string joined;
    for (const std::string& name : walk.names()) joined.append(joined.empty() ? "" : ",").append(name);
    return call.evaluator.make_string(joined);
  }
  const Value pattern = argument(call, 1);
  if (!pattern.is_string()) return Value::aborted();
  const auto regex = Regex::compile(pattern.as_string(), "i");
  if (!regex) return Value::error();
  return Value::boolean(std::ranges::any_of(walk.names(), [&](const std::string& name) {
    return regex->search(name, call.evaluator.steps_left()) == Regex::Outcome::kMatch &&
           regex->match_end() > regex->match_start();
  }));
}

/// Evaluates `what` inside `ad`. Names that it lacks go to the ad's owner, and then to the other side.
Value evaluate_inside(Found what, const Value& ad, Evaluator& evaluator) {
  if (!ad.is(Type::kAd)) return ad.is_undefined() ? ad : Value::error();
  Scope* inside = evaluator.arena().keep(*ad.scope());
  inside->fallback = ad.scope()->target();
  const Value result = evaluator.evaluate(*what.expr, Context{inside, what.scope});
  return result.is_aborted() ? Value::error() : result;
}

Value evaluate_in_each(const Call& call) {
  Found what{&call.expr.child(0), call.context.written};
  if (names_an_attribute(*what.expr)) {
    if (const Found named = call.evaluator.definition(*what.expr, call.context); named.expr != nullptr) what = named;
  }
  const Value list = argument(call, 1);
  if (!list.is(Type::kList)) return list.is_undefined() ? list : Value::error();
  return call.evaluator.make_list(base::mapped(list.as_list().children, [&](const Expr* element) {
    return evaluate_inside(what, call.element(list, *element), call.evaluator);
  }));
}

Value count_matches(const Call& call) {
  const Value results = evaluate_in_each(call);
  if (!results.is(Type::kList)) return results.is_undefined() ? Value::integer(0) : results;
  return Value::integer(std::ranges::count_if(results.as_list().children, &Value::is_true, &Expr::value));
}

/// `userMap(map, key, preferred, otherwise)`. With a preference it gives one item of the result: that one, or the
/// first.
Value user_map(const Call& call) {
  if (call[0].is_error() || call[1].is_error()) return Value::error();
  const Value otherwise = call.size() == 4 ? call[3] : Value::undefined();
  const UserMaps* maps = call.evaluator.globals().user_maps;
  if (maps == nullptr || !call[0].is_string() || !call[1].is_string()) return otherwise;
  const std::optional<std::string> result = maps->look_up(call[0].as_string(), call[1].as_string());
  if (!result) return otherwise;
  if (call.size() == 2) return call.evaluator.make_string(*result);
  const std::vector<std::string_view> items = base::list_items(*result, ",");
  const auto preferred = std::ranges::find_if(
      items, [&](std::string_view item) { return base::equal_ignoring_case(item, call.string_or(2, "")); });
  return items.empty() ? otherwise : call.evaluator.make_string(preferred != items.end() ? *preferred : items.front());
}

/// HTCondor looks up no home directory unless it is told to, and we never do.
Value user_home(const Call& call) {
  if (call.size() != 1 && call.size() != 2) return Value::aborted();
  if (!call.string_or(1, "").empty()) return call[1];
  return call[0].is_string() || call[0].is_undefined() ? Value::undefined() : Value::error();
}

constexpr auto kScopeFunctions = std::to_array<Function>({
    {"ifThenElse", 3, 3, nullptr, Function::Takes::kBranches},
    {"debug", 1, 1, [](const Call& call) { return call[0]; }},
    {"eval", 1, 1, evaluate_text, Function::Takes::kExpressions},
    {"unparse", 1, 1, unparse_attribute, Function::Takes::kExpressions},
    {"unresolved", 1, 2, unresolved, Function::Takes::kExpressions},
    {"evalInEachContext", 2, 2, evaluate_in_each, Function::Takes::kExpressions},
    {"countMatches", 2, 2, count_matches, Function::Takes::kExpressions},
    {"userMap", 2, 4, user_map},
    {"userHome", 0, Function::kAny, user_home, Function::Takes::kValuesInOrder},
});

}  // namespace

std::span<const Function> scope_functions() { return kScopeFunctions; }

}  // namespace updraft::classad
