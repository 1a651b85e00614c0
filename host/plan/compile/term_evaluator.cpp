#include "host/plan/compile/term_evaluator.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>

#include "host/classad/function.hpp"
#include "host/classad/operators.hpp"

namespace updraft::plan {

using classad::Value;

namespace {

/// Drops repeated values, and returns where each of them stands now.
std::vector<std::uint32_t> keep_distinct(std::vector<Value>& values) {
  const auto hash = [&](std::uint32_t index) { return hash_value(values[index]); };
  const auto equal = [&](std::uint32_t a, std::uint32_t b) { return values[a] == values[b]; };
  boost::unordered_flat_set<std::uint32_t, decltype(hash), decltype(equal)> known(values.size(), hash, equal);
  std::vector<std::uint32_t> places(values.size());
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[count] = values[i];
    // Two lists of one text may differ in what their elements refer to.
    places[i] = values[count].is_compound() ? count : *known.insert(count).first;
    if (places[i] == count) ++count;
  }
  values.resize(count);
  return places;
}

}  // namespace

Value TermEvaluator::evaluate(const Term& term, Pair pair) {
  if (term.is(Term::Kind::kAttribute)) {
    const classad::Expr* definition = term.column->definition(term.column->codes()[pair[term.side]]);
    if (definition != nullptr && definition->is(classad::Expr::Kind::kLiteral)) return definition->value;
  }
  const classad::Ad empty;
  const ads::ListedAd job = match_inputs_.jobs.ad(pair.job);
  const ads::ListedAd slot = match_inputs_.slots.ad(pair.slot);
  return evaluate(term, pair, match_inputs_.jobs.empty() ? empty : job, match_inputs_.slots.empty() ? empty : slot);
}

Value TermEvaluator::evaluate(const Term& term, Pair pair, const classad::Ad& job, const classad::Ad& slot) {
  const classad::MatchedAds match(job, slot);
  pair_ = pair;
  scopes_ = {&match.first(), &match.second()};
  evaluator_.restart();
  const Value value = walk(term);
  scopes_ = {};
  return value;
}

Value TermEvaluator::walk(const Term& term) {
  const classad::Scope& scope = *scopes_[term.side];
  const auto child = [&](std::size_t index) { return walk(*term.children[index]); };
  switch (term.kind) {
    case Term::Kind::kConstant: return term.value;
    case Term::Kind::kAttribute: {
      const ads::Column& column = *term.column;
      const classad::Expr* definition =
          column.is_moving() ? scope.find(column.name()) : column.definition(column.codes()[pair_[term.side]]);
      return evaluator_.evaluate({definition, &scope});
    }
    case Term::Kind::kOpaque: return evaluator_.evaluate(*term.expr, classad::Context::of(scope));
    case Term::Kind::kCall: return classad::invoke(*term.expr, evaluator_, classad::Context::of(scope), child);
    case Term::Kind::kChoice: {
      const std::size_t index = term.child_for(term.column->codes()[pair_[term.side]]);
      return index < term.children.size() ? child(index) : Value::boolean(true);
    }
    case Term::Kind::kLookUp: {
      const Value value = child(0);
      return value.is_aborted() ? value : apply(term.op, value, term.string_like(value));
    }
    default: return evaluator_.operate(term.op, term.children.size(), child);
  }
}

EquivalenceClasses classes_by(const Reads& reads, Side side, std::span<const std::uint32_t> indices) {
  EquivalenceClasses classes(indices.size());
  std::vector<const ads::Codes*> sparse;
  for (const ads::Column* column : reads[side]) {
    const ads::Codes& codes = column->codes();
    codes.is_sparse() && codes.present().size() < indices.size() ? sparse.push_back(&codes)
                                                                 : classes.refine(*column, indices);
  }
  if (sparse.empty()) return classes;
  const MergedCodes merged(sparse, sparse.front()->size());
  classes.refine(base::mapped(indices, [&](std::uint32_t index) { return merged.codes[index]; }), merged.code_count);
  return classes;
}

ValueColumn tabulate(const MatchInputs& match_inputs, const Term& term, Side side,
                     std::span<const std::uint32_t> indices, kernels::Workers* workers, Codes codes) {
  constexpr std::size_t kInputsPerTask = 4096;
  const EquivalenceClasses inputs = classes_by(term.reads, side, indices);
  ValueColumn column;
  std::vector<Value> values(inputs.size());
  column.strings->resize(inputs.size() / kInputsPerTask + 1);
  kernels::Workers alone(1);
  (workers != nullptr ? *workers : alone)
      .for_ranges(inputs.size(), kInputsPerTask, [&](std::size_t first, std::size_t end) {
        TermEvaluator evaluator(match_inputs);
        for (std::size_t input = first; input < end; ++input) {
          Pair pair{};
          pair[side] = indices[inputs.firsts()[input]];
          values[input] = kept(evaluator.evaluate(term, pair), (*column.strings)[first / kInputsPerTask]);
        }
      });
  column.values = std::move(values);
  column.codes = inputs.class_of();
  if (codes == Codes::kByInput) return column;
  const std::vector<std::uint32_t> code_of_input = keep_distinct(column.values);
  for (std::uint32_t& code : column.codes) code = code_of_input[code];
  return column;
}

}  // namespace updraft::plan
