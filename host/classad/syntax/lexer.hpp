#pragma once

#include <string_view>

#include "host/base/arena.hpp"
#include "host/classad/syntax/syntax.hpp"
#include "host/classad/value.hpp"

namespace updraft::classad {

struct Token {
  enum class Kind : std::uint8_t { kEnd, kLiteral, kName, kSymbol };

  Kind kind = Kind::kEnd;
  std::size_t offset = 0;
  std::string_view text{};  ///< A name or a symbol. `is` and `isnt` arrive as `=?=` and `=!=`.
  Value value{};

  [[nodiscard]] bool is_symbol(std::string_view symbol) const { return kind == Kind::kSymbol && text == symbol; }
};

/// Cuts an expression into tokens, which borrow from the source or the arena. Throws `SyntaxError`.
class Lexer {
 public:
  Lexer(std::string_view source, Syntax syntax, base::Arena& arena) : source_(source), syntax_(syntax), arena_(arena) {}

  Token next();

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return position_ + ahead < source_.size() ? source_[position_ + ahead] : '\0';
  }
  [[nodiscard]] bool at_number() const;
  void skip_blanks_and_comments();
  void skip_digits();
  Token scan();
  Value number();
  Token word();
  std::string_view symbol();
  std::string_view long_form_string();
  std::string_view new_form_string();
  char escape();

  std::string_view source_;
  Syntax syntax_;
  base::Arena& arena_;
  std::size_t position_ = 0;
  bool after_operand_ = false;
};

}  // namespace updraft::classad
