#pragma once

#include <optional>
#include <vector>

#include "host/classad/expr.hpp"

namespace updraft::classad {

/// An attribute that an expression names.
struct Reference {
  Name name;
  Keyword scope;  ///< `kMy`, `kTarget`, or `kNone` for the own ad and failing that the other.
};

/// What `expr` itself names, if it is a plain reference, or one after `MY.` or `TARGET.`.
[[nodiscard]] std::optional<Reference> as_reference(const Expr& expr);

/// In the order in which they are written, with repeats. `plan::LooseReads` also follows names that are computed.
[[nodiscard]] std::vector<Reference> references_in(const Expr& expr);

[[nodiscard]] const Expr& without_parentheses(const Expr& expr);

}  // namespace updraft::classad
