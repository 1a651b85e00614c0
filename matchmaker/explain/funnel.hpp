// One job's match with every slot, clause by clause.
#pragma once

#include <string>

#include "host/plan/questions.hpp"
#include "kernels/slot_set.hpp"

namespace updraft::explain {

/// A part of a `Requirements` that must be true by itself.
struct Clause {
  plan::Side side;
  const classad::Expr* expr;
  std::string text;
  std::string_view attribute;  ///< In which it stands, such as `Start`.
  kernels::SlotSet slots;      ///< To which it applies.
  kernels::SlotSet failing{};  ///< Of those.

  [[nodiscard]] std::size_t passing() const { return slots.size() - failing.size(); }
};

/// An attribute that a failing clause of the job asks of slots, and that none has.
struct UnknownAttribute {
  std::string_view name;
  std::string_view nearest;  ///< Empty if none is close.
};

struct Funnel {
  /// There is just one job. The funnel borrows from the ads.
  Funnel(const plan::MatchInputs& match_inputs, plan::Condition to_meet);

  plan::Condition conditions;

  std::vector<Clause> clauses;  ///< The job's first, in their order.
  kernels::SlotSet fitting;     ///< That pass the job's clauses.
  kernels::SlotSet matching;    ///< That also pass their own.
  /// Clauses of the job that each pass somewhere, and nowhere together. None of them can be spared for that.
  std::vector<const Clause*> conflict;
  std::vector<UnknownAttribute> unknown;
  std::string inner_fault;  ///< What `look_inside` says of the first clause of the job that no slot passes.
};

/// An attribute that an expression reads in one pair.
struct Reading {
  plan::Side side;  ///< Whose it is. If neither has it, whose it was probably meant to be.
  classad::Name name;
  const classad::Expr* definition;
};

/// What `expr` names in the ad of `side`, and then what those name in turn, up to some dozens.
/// A device's attributes, such as `Capability` in `RequireGPUs`, are no slot's, and are left out.
[[nodiscard]] std::vector<Reading> readings_of(const classad::Expr& expr, plan::Side side,
                                               plan::BySide<const classad::Ad*> ads);

}  // namespace updraft::explain
