// Lists of hosts or sites that are written as a chain: `Machine != "a" && Machine != "b" && ...`.
#pragma once

#include "host/plan/compile/term.hpp"

namespace updraft::plan {

/// A chain of at least this many steps is worth turning into a look-up, or keeping as one clause.
inline constexpr std::size_t kStepsOfALongChain = 128;

/// If `chain` is a long `&&` of `!=` or `=!=`, or a long `||` of `==` or `=?=`, and compares one value of one ad with
/// strings: a look-up with the same value, which takes one search and not a comparison for each. Otherwise `chain`.
[[nodiscard]] const Term* as_look_up(const Term* chain, TermPool& pool);

}  // namespace updraft::plan
