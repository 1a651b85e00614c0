// What a caller wants to know of every pair of a job and a slot.
#pragma once

#include <cfloat>
#include <vector>

#include "host/classad/syntax/parser.hpp"
#include "host/plan/sides.hpp"

namespace updraft::plan {

/// An expression, and the side that is its MY.
struct SidedExpression {
  Side side;
  classad::Expression expression;
};

/// A pair passes if all of these are true.
using Condition = std::vector<SidedExpression>;

/// How a value becomes a sort key.
enum class KeyKind : bool {
  kRank,      ///< A double, and 0 if it is not a number: the `Rank` of an ad.
  kKnobRank,  ///< Rounded to `float`, and lowest if it is not a number: a rank from the configuration.
};

inline constexpr double kLowestRank = -DBL_MAX;

[[nodiscard]] inline double key_of(const classad::Value& value, KeyKind kind) {
  if (kind == KeyKind::kRank) return value.number_or(0);
  return value.is_number() ? static_cast<float>(value.as_real()) : kLowestRank;
}

struct SortKey {
  SidedExpression source;
  KeyKind kind;
};

struct Questions {
  /// The first says whether a pair matches. Only matching slots are sorted.
  std::vector<Condition> conditions;
  /// Each falling, and at most `kernels::kMaxKeys`. The slot that comes first in its list wins a tie.
  std::vector<SortKey> keys;
};

/// Both ads' `Requirements`.
[[nodiscard]] inline Condition requirements() {
  const classad::Expression own("MY.Requirements");
  return {{Side::kJob, own}, {Side::kSlot, own}};
}

/// The name is unscoped because a job without a `Rank` gets the slot's.
[[nodiscard]] inline SortKey job_rank() { return {{Side::kJob, classad::Expression("Rank")}, KeyKind::kRank}; }

}  // namespace updraft::plan
