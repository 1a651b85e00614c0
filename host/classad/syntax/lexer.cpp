#include "host/classad/syntax/lexer.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <string>

#include "host/base/ascii.hpp"

namespace updraft::classad {
namespace {

using base::equal_ignoring_case;
using base::is_digit;

constexpr bool is_octal(char c) { return c >= '0' && c <= '7'; }

}  // namespace

Token Lexer::next() {
  skip_blanks_and_comments();
  const std::size_t start = position_;
  Token token = scan();
  token.offset = start;
  after_operand_ = token.kind != Token::Kind::kSymbol || token.text == ")" || token.text == "]" || token.text == "}";
  return token;
}

Token Lexer::scan() {
  if (position_ == source_.size()) return {};
  const char first = peek();
  if (at_number()) return {.kind = Token::Kind::kLiteral, .value = number()};
  if (base::starts_name(first)) return word();
  if (first != '"' && first != '\'') return {.kind = Token::Kind::kSymbol, .text = symbol()};
  const std::string_view quoted = syntax_ == Syntax::kLong ? long_form_string() : new_form_string();
  if (first == '\'') return {.kind = Token::Kind::kName, .text = quoted};
  return {.kind = Token::Kind::kLiteral, .value = Value::string(quoted)};
}

void Lexer::skip_blanks_and_comments() {
  while (true) {
    while (base::is_blank(peek())) ++position_;
    if (peek() != '/') return;
    if (peek(1) == '/') {
      position_ = std::min(source_.find('\n', position_), source_.size());
    } else if (peek(1) == '*') {
      const std::size_t end = source_.find("*/", position_ + 2);
      if (end == std::string_view::npos) throw SyntaxError(position_, "this comment is never closed");
      position_ = end + 2;
    } else {
      return;
    }
  }
}

bool Lexer::at_number() const {
  const std::size_t sign = peek() == '-' && !after_operand_ ? 1 : 0;
  return is_digit(peek(sign)) || (peek(sign) == '.' && is_digit(peek(sign + 1)));
}

void Lexer::skip_digits() {
  if (!is_digit(peek())) throw SyntaxError(position_, "this number lacks a digit");
  while (is_digit(peek())) ++position_;
}

Value Lexer::number() {
  const std::size_t start = position_;
  if (peek() == '-') ++position_;
  while (is_digit(peek())) ++position_;
  const std::size_t integer_end = position_;
  if (peek() == '.') {
    ++position_;
    skip_digits();
  }
  if (base::to_lower(peek()) == 'e') {
    position_ += peek(1) == '+' || peek(1) == '-' ? 2U : 1U;
    skip_digits();
  }
  const std::string_view digits = source_.substr(start, position_ - start);
  if (position_ != integer_end) return Value::real(std::strtod(std::string(digits).c_str(), nullptr));
  // HTCondor lets a leading zero through behind a minus sign, if the digits look octal.
  if ((digits.size() > 1 && digits.front() == '0') ||
      (digits.starts_with("-0") && digits.find_first_of("89") != std::string_view::npos)) {
    throw SyntaxError(start, "an integer cannot start with 0");
  }
  std::int64_t integer = 0;  // Stays 0 if the digits do not fit, as in HTCondor.
  std::from_chars(digits.data(), digits.data() + digits.size(), integer);
  return Value::integer(integer);
}

Token Lexer::word() {
  const std::size_t start = position_;
  while (base::continues_name(peek())) ++position_;
  const std::string_view word = source_.substr(start, position_ - start);
  const auto literal = [](Value value) { return Token{.kind = Token::Kind::kLiteral, .value = value}; };
  if (equal_ignoring_case(word, "true")) return literal(Value::boolean(true));
  if (equal_ignoring_case(word, "false")) return literal(Value::boolean(false));
  if (equal_ignoring_case(word, "undefined")) return literal(Value::undefined());
  if (equal_ignoring_case(word, "error")) return literal(Value::error());
  if (equal_ignoring_case(word, "is")) return {.kind = Token::Kind::kSymbol, .text = "=?="};
  if (equal_ignoring_case(word, "isnt")) return {.kind = Token::Kind::kSymbol, .text = "=!="};
  return {.kind = Token::Kind::kName, .text = word};
}

std::string_view Lexer::symbol() {
  static constexpr auto kLongerFirst =
      std::to_array<std::string_view>({"=?=", "=!=", ">>>", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "?:"});
  const std::string_view rest = source_.substr(position_);
  for (const std::string_view symbol : kLongerFirst) {
    if (symbol.front() != rest.front() || !rest.starts_with(symbol)) continue;
    position_ += symbol.size();
    return symbol;
  }
  if (std::string_view("()[]{},;.?:+-*/%&|^~!<>=").find(peek()) == std::string_view::npos) {
    const bool ascii = static_cast<unsigned char>(peek()) < 0x80;
    throw SyntaxError(position_, ascii ? fmt::format("'{}' has no meaning outside a string", peek())
                                       : "only a string can hold characters that are not ASCII");
  }
  ++position_;
  return rest.substr(0, 1);
}

std::string_view Lexer::long_form_string() {
  const std::size_t start = position_++;
  const char quote = source_[start];
  std::string unescaped;
  while (true) {
    const std::size_t end = source_.find(quote, position_);
    if (end == std::string_view::npos) throw SyntaxError(start, "this string is never closed");
    const std::string_view piece = source_.substr(position_, end - position_);
    position_ = end + 1;
    // A backslash before the quote that ends the line is an ordinary character, as in "C:\tmp\".
    if (!piece.ends_with('\\') || position_ == source_.size() || peek() == '\n') {
      return unescaped.empty() ? piece : arena_.keep_text(unescaped.append(piece));
    }
    unescaped.append(piece).back() = quote;
  }
}

std::string_view Lexer::new_form_string() {
  const std::size_t start = position_;
  const char quote = peek();
  std::string unescaped;
  while (peek() == quote) {
    for (++position_; peek() != quote;) {
      if (position_ >= source_.size()) throw SyntaxError(start, "this string is never closed");
      const char c = source_[position_++];
      unescaped += c == '\\' && position_ < source_.size() ? escape() : c;
    }
    ++position_;
    while (base::is_blank(peek())) ++position_;
  }
  return arena_.keep_text(unescaped);
}

char Lexer::escape() {
  if (!is_octal(peek())) {
    const char letter = source_[position_++];
    const std::size_t index = std::string_view("abfnrtv").find(letter);
    return index == std::string_view::npos ? letter : "\a\b\f\n\r\t\v"[index];
  }
  const std::size_t start = position_;
  const std::size_t most_digits = peek() <= '3' ? 3 : 2;
  int code = 0;
  while (position_ - start < most_digits && is_octal(peek())) code = code * 8 + (source_[position_++] - '0');
  if (code == 0) throw SyntaxError(start, "a string cannot hold the byte 0");
  return static_cast<char>(code);
}

}  // namespace updraft::classad
