#include "matchmaker/pool/questions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/classad/references.hpp"

namespace updraft::pool {
namespace {

plan::SidedExpression of_slot(std::string_view source) { return {plan::Side::kSlot, classad::Expression(source)}; }

/// In parentheses, with a line end in case it ends in a comment.
std::string enclosed(const std::optional<policy::KnobExpression>& knob, std::string_view if_unset) {
  return fmt::format("({}\n)", knob ? knob->source : if_unset);
}

/// The knob must be the boolean true. An AND never gives a number, and is left bare so that it splits into clauses.
std::string as_boolean_test(const std::optional<policy::KnobExpression>& knob) {
  if (!knob) return "true";
  return without_parentheses(knob->expression.tree()).op == classad::Operator::kAnd ? knob->source
                                                                                    : enclosed(knob, "") + " =?= true";
}

}  // namespace

plan::Questions cycle_questions(const Pool& pool, const policy::Policy& policy) {
  const auto knob_rank = [](const std::string& source) {
    return plan::SortKey{of_slot(source), plan::KeyKind::kKnobRank};
  };
  plan::Questions questions{{plan::requirements()},
                            {knob_rank(enclosed(policy.pre_job_rank, "undefined")), plan::job_rank(),
                             knob_rank(enclosed(policy.post_job_rank, "undefined"))}};
  if (std::ranges::all_of(pool.candidates, &std::string::empty, &CandidateSlot::holder)) return questions;

  constexpr std::string_view kPrefers = "MY.Rank > (MY.PreemptingRank ?: MY.CurrentRank)";
  questions.conditions.push_back({of_slot(kPrefers)});
  questions.conditions.push_back({of_slot("MY.Rank >= (MY.PreemptingRank ?: MY.CurrentRank)")});
  questions.conditions.push_back({of_slot(as_boolean_test(policy.preemption_requirements))});
  // A free slot comes before one that prefers the job, and that before one taken by priority.
  const std::string_view held = attribute::kHeld.spelling();
  questions.keys.push_back(knob_rank(fmt::format("ifThenElse({}, ({}) =?= true, 2)", held, kPrefers)));
  questions.keys.push_back(
      knob_rank(fmt::format("ifThenElse({}, {}, undefined)", held, enclosed(policy.preemption_rank, "undefined"))));
  return questions;
}

}  // namespace updraft::pool
