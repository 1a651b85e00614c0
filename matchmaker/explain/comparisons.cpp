#include "matchmaker/explain/comparisons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "host/classad/limits.hpp"
#include "host/classad/references.hpp"
#include "host/classad/syntax/parser.hpp"
#include "host/classad/syntax/unparse.hpp"

namespace updraft::explain {
namespace {

using classad::Expr;
using classad::Operator;
using classad::Value;

std::string as_typed(const Expr& expr) { return unparse(expr, classad::Layout::kAsTyped); }

bool is_comparison(const Expr& expr) {
  return expr.is(Expr::Kind::kOperation) && expr.op >= Operator::kEqual && expr.op <= Operator::kGreaterOrEqual;
}

class Inspector {
 public:
  explicit Inspector(const plan::MatchInputs& match_inputs) : match_inputs_(match_inputs) {}

  /// `devices` is the list inside whose ads `expr` is evaluated, if any.
  void visit(const Expr& expr, const Expr* devices) {
    constexpr std::size_t kMostVisits = 200;
    if (!visited_.insert(&expr).second || visited_.size() > kMostVisits) return;
    if (const Expr* definition = own_definition(expr)) visit(*definition, devices);
    if (is_comparison(expr) && mistyped.empty()) check_types(expr, devices);
    const bool enters = looks_into_devices(expr) && devices == nullptr;
    if (enters && unmet.empty()) unmet = why_too_few(expr);
    for (const Expr* child : expr.children)
      visit(*child, enters && child == expr.children[0] ? &expr.child(1) : devices);
  }

  std::string mistyped;
  std::string unmet;

 private:
  [[nodiscard]] const Expr* own_definition(const Expr& expr) const {
    const std::optional<classad::Reference> reference = as_reference(expr);
    return reference && reference->scope != classad::Keyword::kTarget ? job_.find(reference->name) : nullptr;
  }

  /// The values that `expr` has on the slots, or on their devices.
  std::vector<Value> values_of(const Expr& expr, const Expr* devices) {
    const std::string source =
        devices != nullptr ? fmt::format("evalInEachContext(({}), {})", unparse(expr), unparse(*devices)) : "";
    const Expr& each =
        devices != nullptr ? classad::parse_or_error(arena_.keep_text(source), classad::Syntax::kNew, arena_) : expr;
    std::vector<Value> values;
    const auto add = [&](const Value& value) {
      if (!value.is_compound() && (values.empty() || values.back() != value)) values.push_back(kept(value, arena_));
    };
    for (std::uint32_t index = 0; index < match_inputs_.slots.size() && steps_left_ > 0; ++index) {
      const ads::ListedAd slot = match_inputs_.slots.ad(index);
      const classad::MatchedAds match(job_, slot);
      evaluator_.restart();
      const Value value = evaluator_.evaluate(each, classad::Context::of(match.first()));
      steps_left_ -= classad::kMaxEvaluationSteps - evaluator_.steps_left();
      if (devices == nullptr) add(value);
      if (devices == nullptr || !value.is(classad::Type::kList)) continue;
      for (const Expr* item : value.as_list().children) add(item->value);
    }
    return values;
  }

  void check_types(const Expr& comparison, const Expr* devices) {
    const std::array sides = {values_of(comparison.child(0), devices), values_of(comparison.child(1), devices)};
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const auto string = std::ranges::find_if(sides[side], &Value::is_string);
      const std::vector<Value>& other = sides[1 - side];
      if (string == sides[side].end() || std::ranges::none_of(other, &Value::is_number) ||
          std::ranges::any_of(other, &Value::is_string))
        continue;
      const bool is_jobs = filled_in(comparison.child(side)).is(Expr::Kind::kLiteral);
      const bool is_numeric =
          classad::parse_or_error(string->as_string(), classad::Syntax::kLong, arena_).value.is_number();
      mistyped = fmt::format("`{}` compares a number with the string {}, {}", as_typed(comparison),
                             as_typed({.value = *string}),
                             !is_jobs     ? "which is in the machines' ads"
                             : is_numeric ? "so drop the quotes"
                                          : "so give a plain number");
    }
  }

  /// The literal that the job defines an operand as, or else the operand.
  [[nodiscard]] const Expr& filled_in(const Expr& operand) const {
    const Expr* definition = own_definition(operand);
    return definition != nullptr && definition->is(Expr::Kind::kLiteral) ? *definition : operand;
  }

  std::string why_too_few(const Expr& call) {
    const Expr& devices = call.child(1);
    const Expr& condition = own_definition(call.child(0)) != nullptr ? *own_definition(call.child(0)) : call.child(0);
    if (values_of({.value = Value::boolean(true)}, &devices).empty())
      return fmt::format("no machine has a card in `{}`", as_typed(devices));
    if (condition.value.is_string())
      return fmt::format("the condition {} is a string, so drop the quotes", as_typed(condition));
    if (const std::string part = unmet_part(condition, devices); !part.empty()) return part;
    double most = 0;
    for (const Value& count : values_of(call, nullptr)) most = std::max(most, count.number_or(0));
    return most > 0 ? fmt::format("no machine has more than {} of the cards that pass `{}`", most, as_typed(condition))
                    : fmt::format("no single card passes all of `{}`", as_typed(condition));
  }

  std::string unmet_part(const Expr& written, const Expr& devices) {
    const Expr& expr = without_parentheses(written);
    if (expr.is(Expr::Kind::kOperation) && expr.op == Operator::kAnd) {
      const std::string first = unmet_part(expr.child(0), devices);
      return first.empty() ? unmet_part(expr.child(1), devices) : first;
    }
    if (std::ranges::any_of(values_of(expr, &devices), &Value::is_true) || steps_left_ <= 0) return "";
    if (!is_comparison(expr)) return fmt::format("`{}` is true of no card", as_typed(expr));
    const std::array operands = {&filled_in(expr.child(0)), &filled_in(expr.child(1))};
    Expr with_values = expr;
    with_values.children = operands;
    return fmt::format("`{}` is true of no card{}", as_typed(with_values), detail_of(with_values, devices));
  }

  std::string detail_of(const Expr& comparison, const Expr& devices) {
    for (const Expr* operand : comparison.children) {
      if (std::ranges::all_of(values_of(*operand, &devices), &Value::is_undefined))
        return fmt::format(", since neither a card nor the job defines {}", as_typed(*operand));
    }
    const std::size_t of_job = comparison.child(0).is(Expr::Kind::kLiteral) ? 0 : 1;
    const Value bound = comparison.child(of_job).value;
    std::vector<Value> values = values_of(comparison.child(1 - of_job), &devices);
    std::erase_if(values, std::not_fn(&Value::is_number));
    if (values.empty() || !bound.is_number() || comparison.op < Operator::kLess) return "";
    const Value nearest =
        std::ranges::min(values, {}, [&](const Value& one) { return std::abs(one.as_real() - bound.as_real()); });
    return fmt::format(", and the {} has {}", nearest.as_real() > bound.as_real() ? "lowest" : "best",
                       as_typed({.value = nearest}));
  }

  plan::MatchInputs match_inputs_;
  ads::ListedAd job_ = match_inputs_.jobs.ad(0);
  classad::Evaluator evaluator_{match_inputs_.globals};
  std::int64_t steps_left_ = 30'000'000;
  std::set<const Expr*> visited_;
  base::Arena arena_;
};

}  // namespace

bool looks_into_devices(const Expr& expr) {
  return expr.is(Expr::Kind::kCall) && expr.children.size() == 2 &&
         (expr.name == "countMatches" || expr.name == "evalInEachContext");
}

std::string look_inside(const Expr& clause, const plan::MatchInputs& match_inputs) {
  Inspector inspector(match_inputs);
  inspector.visit(clause, nullptr);
  return inspector.mistyped.empty() ? inspector.unmet : inspector.mistyped;
}

}  // namespace updraft::explain
