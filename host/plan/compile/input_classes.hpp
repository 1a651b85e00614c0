// What one side brings to a term that reads both.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>

#include "host/plan/compile/term_evaluator.hpp"

namespace updraft::plan {

/// Beyond this, a chain of selects costs more than it is worth.
inline constexpr std::size_t kMostAlternatives = 64;

/// For each of the ads at `indices`, the index of the child that a choice takes.
[[nodiscard]] std::vector<std::uint32_t> children_chosen(const Term& choice, std::span<const std::uint32_t> indices);

using ValuesOf = std::function<std::shared_ptr<const ValueColumn>(const Term& one_sided)>;

/// The classes of the ads at `indices` of one side that bring the same values to a term. They are often far fewer than
/// those that agree on what it reads: for `Rack % 2 == RequestCpus` there are two, however many racks there are.
[[nodiscard]] EquivalenceClasses classes_by_inputs(const Term& term, Side side, std::span<const std::uint32_t> indices,
                                                   const ValuesOf& values_of);

/// The first child that reads this side and nothing else, if any.
[[nodiscard]] const Term* operand_of(const Term& term, Side side);

/// Answers `stringListMember(a slot's text, a job's list)` for many slots by looking the job's items up, and likewise
/// `a slot's text == a job's text`.
class MemberIndex {
 public:
  /// Also `stringListIMember` and `=?=`.
  [[nodiscard]] static bool serves(const Term& term);

  MemberIndex(const Term& term, const MatchInputs& match_inputs, std::span<const std::uint32_t> slots);

  /// The places among `slots` of those whose value is no string. The index says nothing of them.
  [[nodiscard]] std::span<const std::uint32_t> others() const { return others_; }
  /// The places of those for which the term is true, some perhaps twice. Nothing if the job's value is no string.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> members_for(std::uint32_t job,
                                                                      TermEvaluator& evaluator) const;

 private:
  const Term* of_job_;
  bool is_list_;
  bool ignores_case_;
  base::Arena texts_;
  boost::unordered_flat_map<std::string_view, std::vector<std::uint32_t>> places_;
  std::vector<std::uint32_t> others_;
};

}  // namespace updraft::plan
