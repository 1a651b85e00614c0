// Changes to a job that make a failing clause pass on some slots.
#pragma once

#include "matchmaker/explain/funnel.hpp"

namespace updraft::explain {

struct Repair {
  enum class Kind : std::uint8_t { kLower, kRaise, kSet, kDefine, kAppend, kUnquote, kRewrite, kDrop };

  Kind kind;
  std::string subject;  ///< A job's attribute or, to rewrite or drop, the text of one of its clauses.
  std::string text{};   ///< What takes its place.
  double cost = 1;      ///< From 0 for no change to 1 for giving a clause up.
};

/// Repairs that make all these clauses pass on at least one of the `slots`. Each is the least that does so for its
/// clause. Empty if a slot's clause asks what no job can change. Once `steps_left` are spent, it can only drop clauses.
[[nodiscard]] std::vector<Repair> repairs_for(const plan::MatchInputs& match_inputs, const Funnel& funnel,
                                              std::span<const Clause* const> clauses, std::vector<std::uint32_t> slots,
                                              std::int64_t& steps_left);

}  // namespace updraft::explain
