#include "host/plan/term_evaluator.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/classad/function.hpp"

namespace updraft::plan {

using classad::Value;

Value TermEvaluator::evaluate(const Term& term, Pair pair) {
  const classad::Ad empty;
  const ads::ListedAd job = market_.jobs.ad(pair.job);
  const ads::ListedAd slot = market_.slots.ad(pair.slot);
  return evaluate(term, pair, market_.jobs.empty() ? empty : job, market_.slots.empty() ? empty : slot);
}

Value TermEvaluator::evaluate(const Term& term, Pair pair, const classad::Ad& job, const classad::Ad& slot) {
  const classad::Match match(job, slot);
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
    case Term::Kind::kAttribute: return evaluator_.evaluate({scope.find(term.column->name()), &scope});
    case Term::Kind::kOpaque: return evaluator_.evaluate(*term.expr, classad::Context::of(scope));
    case Term::Kind::kCall: return classad::invoke(*term.expr, evaluator_, classad::Context::of(scope), child);
    case Term::Kind::kChoice: {
      const std::size_t index = term.child_for(term.column->codes()[pair_[term.side]]);
      return index < term.children.size() ? child(index) : Value::boolean(true);
    }
    default: return evaluator_.operate(term.op, term.children.size(), child);
  }
}

Partition classes_by(const Reads& reads, Side side, std::span<const std::uint32_t> indices) {
  Partition classes(indices.size());
  for (const ads::Column* column : reads[side]) classes.refine(*column, indices);
  return classes;
}

ValueColumn tabulate(const Market& market, const Term& term, Side side, std::span<const std::uint32_t> indices) {
  const Partition inputs = classes_by(term.reads, side, indices);
  TermEvaluator evaluator(market);
  ValueColumn column;
  boost::unordered_flat_map<Value, std::uint32_t> known(inputs.size());
  std::vector<std::uint32_t> code_of_input;
  for (const std::uint32_t first : inputs.firsts()) {
    Pair pair{};
    pair[side] = indices[first];
    Value value = evaluator.evaluate(term, pair);
    const auto found = known.find(value);
    code_of_input.push_back(found != known.end() ? found->second : static_cast<std::uint32_t>(column.values.size()));
    if (found != known.end()) continue;
    value = kept(value, *column.strings);
    // Two lists of one text may differ in what their elements refer to.
    if (!value.is_compound()) known.emplace(value, code_of_input.back());
    column.values.push_back(value);
  }
  column.codes = inputs.class_of();
  for (std::uint32_t& code : column.codes) code = code_of_input[code];
  return column;
}

}  // namespace updraft::plan
