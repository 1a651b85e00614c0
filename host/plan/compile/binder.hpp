#pragma once

#include <unordered_map>

#include "host/plan/compile/loose_reads.hpp"
#include "host/plan/compile/term_evaluator.hpp"

namespace updraft::plan {

/// Turns expressions into terms: it inlines references, folds constants and drops dead branches.
///
/// For every pair of the match inputs, a term gives what the reference evaluator gives. Where ads define an attribute
/// differently and a definition reads the other side, the term chooses by the ad's text.
class Binder {
 public:
  explicit Binder(const MatchInputs& match_inputs) : match_inputs_(match_inputs), evaluator_(match_inputs) {}

  /// `expr` stands in the ads of `side`. It must outlive the term, which lives as long as the binder.
  [[nodiscard]] const Term* bind(const classad::Expr& expr, Side side);

  /// `MY.name` in the ads of `side`.
  [[nodiscard]] const Term* attribute(Side side, const classad::Name& name);

  [[nodiscard]] const MatchInputs& match_inputs() const { return match_inputs_; }
  [[nodiscard]] TermPool& pool() { return pool_; }

 private:
  const Term* translate(const classad::Expr& expr, Side side);
  const Term* reference(const classad::Expr& expr, Side side);
  const Term* operation(const classad::Expr& expr, Side side);
  const Term* call(const classad::Expr& expr, Side side);
  const Term* conditional(const classad::Expr& expr, Side side, Term shape);
  const Term* opaque(const classad::Expr& expr, Side side);
  const Term* computed_name(const classad::Expr& expr, Side side, LooseReads::Use use);
  const Term* attribute_or(Side side, const ads::Column* column, const Term* absent);
  const Term* definitions(Side side, const ads::Column& column);
  const Term* bind_definitions(Side side, const ads::Column& column);
  const Term* folded(Term term);
  [[nodiscard]] std::optional<Side> side_named(const classad::Expr& scope, Side side) const;

  MatchInputs match_inputs_;
  TermPool pool_;
  TermEvaluator evaluator_;
  BySide<std::unordered_map<const ads::Column*, const Term*>> attributes_;  // Null while one is being bound.
  std::size_t depth_ = 0;
};

/// The value of `expr` in each ad of a list, with no TARGET.
[[nodiscard]] ValueColumn evaluate_each(const ads::AdList& list, const classad::Expr& expr,
                                        classad::EvalGlobals globals);
/// The same for an expression of our own, such as a plain name. Without `globals` it must not read the time.
[[nodiscard]] ValueColumn evaluate_each(const ads::AdList& list, std::string_view source,
                                        classad::EvalGlobals globals = classad::Epoch{0});
/// The ads for which such an expression is true.
[[nodiscard]] ads::AdList select_where(const ads::AdList& list, std::string_view condition);

}  // namespace updraft::plan
