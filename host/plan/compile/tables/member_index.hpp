#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/plan/compile/term_evaluator.hpp"

namespace updraft::plan {

/// The first child that reads this side and nothing else, if any.
[[nodiscard]] const Term* operand_of(const Term& term, Side side);

/// Compares a job's text or list with those of many slots, by looking the job's items up among theirs.
class MemberIndex {
 public:
  /// `==`, `=?=`, `stringListMember`, `stringListsIntersect` and their kin, with one operand from each side.
  [[nodiscard]] static bool serves(const Term& term) { return form_of(term).has_value(); }

  MemberIndex(const Term& term, const MatchInputs& match_inputs, std::span<const std::uint32_t> slots);

  /// The places among `slots` of those whose value is no string. The index says nothing of them.
  [[nodiscard]] std::span<const std::uint32_t> others() const { return others_; }
  /// Sets `members` to the places of those for which the term is true, some perhaps twice. False if the job's value
  /// is no string.
  [[nodiscard]] bool find(std::uint32_t job, TermEvaluator& evaluator, std::vector<std::uint32_t>& members) const;

 private:
  enum class Cut : std::uint8_t { kWhole, kIntoItems, kIntoUntrimmedItems };

  struct Form {
    BySide<Cut> cuts;
    bool ignores_case;
    std::string_view separators{};
    bool needs_all = false;  ///< Of the job's items. Else one is enough.
  };

  [[nodiscard]] static std::optional<Form> form_of(const Term& term);
  [[nodiscard]] std::vector<std::string_view> items_of(std::string_view text, Side side) const;
  [[nodiscard]] std::span<const std::uint32_t> places_with(std::string_view item) const;
  void find_supersets(std::string_view text, std::vector<std::uint32_t>& members) const;

  const Term* of_job_;
  Form form_;
  base::Arena texts_;
  boost::unordered_flat_map<std::string_view, std::vector<std::uint32_t>> places_;  // Rising.
  std::vector<std::uint32_t> strings_;
  std::vector<std::uint32_t> others_;
};

}  // namespace updraft::plan
