#pragma once

#include <cstdint>
#include <span>

#include "host/base/mapped.hpp"
#include "host/classad/name.hpp"
#include "host/classad/value.hpp"

namespace updraft::classad {

struct Function;

enum class Operator : std::uint8_t {
  kOr,
  kAnd,
  kBitOr,
  kBitXor,
  kBitAnd,
  kEqual,
  kNotEqual,
  kIs,
  kIsNot,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kShiftLeft,
  kShiftRight,
  kShiftRightUnsigned,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kElvis,
  kNot,
  kBitNot,
  kPlus,
  kNegate,
  kConditional,
  kSubscript,
  kParentheses,
};

/// A node of a parsed expression. It is immutable and lives in an arena.
struct Expr {
  enum class Kind : std::uint8_t {
    kLiteral,        ///< `value`
    kReference,      ///< `name`
    kRootReference,  ///< `.name`
    kSelection,      ///< `children[0].name`
    kOperation,      ///< `op` on the children
    kCall,           ///< `name(children...)`
    kList,           ///< `{children...}`
    kAd,             ///< `[children...]`: bindings with distinct names, in the order HTCondor prints them
    kBinding,        ///< `name = children[0]`
  };

  Kind kind = Kind::kLiteral;
  Operator op = Operator::kParentheses;
  std::uint16_t height = 1;
  std::uint32_t salt = 0;  ///< Sets one call of `random` apart from another in the same text.
  Value value{};
  Name name{};
  const Function* function = nullptr;  ///< Null if no function has that name.
  std::span<const Expr* const> children{};

  [[nodiscard]] const Expr& child(std::size_t index) const { return *children[index]; }
  [[nodiscard]] bool is(Kind other) const { return kind == other; }
};

/// Whether two trees were parsed from the same tokens.
[[nodiscard]] bool same_tree(const Expr& left, const Expr& right);
[[nodiscard]] std::size_t hash_tree(const Expr& expr);

/// The order of an ad's attributes: shorter names first, then alphabetically.
[[nodiscard]] bool prints_before(const Name& left, const Name& right);

}  // namespace updraft::classad
