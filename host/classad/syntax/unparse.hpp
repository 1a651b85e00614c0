// Expressions and values as text, spelled as HTCondor's `string` and `unparse` functions spell them.
#pragma once

#include <string>

#include "host/classad/ad.hpp"

namespace updraft::classad {

enum class Layout : std::uint8_t {
  kOneLine,
  kIndented,
  kAsTyped,  ///< For people: one line of the long form, with the shortest digits.
};

/// In the new syntax. Lists and ads are printed unevaluated. May be cut short beyond `kMaxEvaluationBytes`.
[[nodiscard]] std::string unparse(const Expr& expr, Layout layout = Layout::kOneLine);
[[nodiscard]] std::string unparse(const Value& value);

}  // namespace updraft::classad
