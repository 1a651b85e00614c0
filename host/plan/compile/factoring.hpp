#pragma once

#include <unordered_map>

#include "host/plan/compile/term.hpp"

namespace updraft::plan {

/// Brings the many texts of an attribute down to a few shapes.
///
/// Alternatives that differ only in what their own ad supplies become one term, in which the choice has moved down to
/// those parts: `Memory > 100` in one job and `Memory > 2 * Size` in another give `Memory > choice(100, 2 * Size)`.
class Factoring {
 public:
  explicit Factoring(TermPool& pool) : pool_(pool) {}

  /// A term with the same value.
  [[nodiscard]] const Term* factored(const Term* term);

  /// Factored terms that are all true just where `term` is. A clause that only some ads have is under a guard.
  [[nodiscard]] const std::vector<const Term*>& clauses(const Term* term);

  /// Those of several terms, without repeats. A job and a slot both test that the request fits, each from its own end.
  [[nodiscard]] std::vector<const Term*> clauses_of_all(std::span<const Term* const> terms);

 private:
  const Term* facing_one_way(const Term* clause);
  std::vector<const Term*> split(const Term* term);
  std::vector<const Term*> split_choice(const Term& choice);
  const Term* factored_choice(const Term& choice);
  const Term* shape(const Term* term, Side side);
  const Term* unified(const Term& choice, const std::vector<Alternative>& alternatives);

  TermPool& pool_;
  std::unordered_map<const Term*, const Term*> factored_;
  std::unordered_map<const Term*, std::vector<const Term*>> clauses_;
  BySide<std::unordered_map<const Term*, const Term*>> shapes_;
};

}  // namespace updraft::plan
