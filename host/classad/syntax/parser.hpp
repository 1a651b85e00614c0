#pragma once

#include <memory>
#include <string_view>

#include "host/base/arena.hpp"
#include "host/base/diagnostic.hpp"
#include "host/classad/expr.hpp"
#include "host/classad/syntax/syntax.hpp"

namespace updraft::classad {

/// Parses all of `source` or throws `SyntaxError`. The tree borrows from both `source` and `arena`.
[[nodiscard]] const Expr& parse(std::string_view source, Syntax syntax, base::Arena& arena);

/// The same, but that what is malformed is the literal `error`.
[[nodiscard]] const Expr& parse_or_error(std::string_view source, Syntax syntax, base::Arena& arena);

/// The diagnostic for an `error` in the expression `source`, which starts at `where` and defines `name`.
[[nodiscard]] base::Diagnostic describe(const SyntaxError& error, std::string_view name, std::string_view source,
                                        base::Location where);

/// A parsed expression that owns its memory. Copies share it.
class Expression {
 public:
  /// Parses the long form. Throws `SyntaxError`.
  explicit Expression(std::string_view source);

  /// The same for a user's text. Throws `base::InputError`, which names `name` and `where`.
  Expression(std::string_view source, std::string_view name, const base::Location& where);

  [[nodiscard]] const Expr& tree() const { return *tree_; }

 private:
  std::shared_ptr<base::Arena> arena_ = std::make_shared<base::Arena>();
  const Expr* tree_ = nullptr;
};

}  // namespace updraft::classad
