#include "matchmaker/explain/comparisons.hpp"

#include <fmt/core.h>

#include <algorithm>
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
    if (is_comparison(expr) && !findings.quoted) check_types(expr, devices);
    const bool enters = looks_into_devices(expr) && devices == nullptr;
    if (enters && !values_of(Expr{.value = Value::boolean(true)}, &expr.child(1)).empty())
      find_unmet(expr.child(0), expr.child(1), 0);
    for (const Expr* child : expr.children)
      visit(*child, enters && child == expr.children[0] ? &expr.child(1) : devices);
  }

  InnerFindings findings;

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
      if (string != sides[side].end() && std::ranges::any_of(other, &Value::is_number) &&
          std::ranges::none_of(other, &Value::is_string))
        findings.quoted = {as_typed(comparison), as_typed({.value = *string})};
    }
  }

  void find_unmet(const Expr& written, const Expr& devices, int depth) {
    constexpr int kMostDepth = 16;
    const Expr& expr = without_parentheses(written);
    if (findings.unmet || depth > kMostDepth) return;
    if (const Expr* definition = own_definition(expr)) {
      find_unmet(*definition, devices, depth + 1);
    } else if (expr.is(Expr::Kind::kOperation) && expr.op == Operator::kAnd) {
      for (const Expr* child : expr.children) find_unmet(*child, devices, depth + 1);
    } else if (std::ranges::none_of(values_of(expr, &devices), &Value::is_true) && steps_left_ > 0) {
      findings.unmet = is_comparison(expr) ? describe(expr, devices) : UnmetByDevices{as_typed(expr)};
    }
  }

  UnmetByDevices describe(const Expr& comparison, const Expr& devices) {
    const auto literal_for = [&](const Expr& operand) {
      const Expr* definition = own_definition(operand);
      return definition != nullptr && definition->is(Expr::Kind::kLiteral) ? definition : &operand;
    };
    const std::array operands = {literal_for(comparison.child(0)), literal_for(comparison.child(1))};
    Expr filled_in = comparison;
    filled_in.children = operands;
    UnmetByDevices unmet{as_typed(filled_in)};
    const std::size_t of_job = operands[0]->is(Expr::Kind::kLiteral) ? 0 : 1;
    std::vector<Value> values = values_of(*operands[1 - of_job], &devices);
    if (std::ranges::all_of(values, &Value::is_undefined)) unmet.undefined = as_typed(*operands[1 - of_job]);
    std::erase_if(values, [](const Value& value) { return !value.is_number(); });
    const Value bound = operands[of_job]->value;
    if (values.empty() || !bound.is_number() || comparison.op < Operator::kLess) return unmet;
    const auto distance = [&](const Value& value) { return std::abs(value.as_real() - bound.as_real()); };
    unmet.nearest = as_typed({.value = std::ranges::min(values, {}, distance)});
    return unmet;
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

InnerFindings look_inside(const Expr& clause, const plan::MatchInputs& match_inputs) {
  Inspector inspector(match_inputs);
  inspector.visit(clause, nullptr);
  return std::move(inspector.findings);
}

}  // namespace updraft::explain
