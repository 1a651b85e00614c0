#include "host/classad/syntax/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "host/classad/function.hpp"
#include "host/classad/limits.hpp"
#include "host/classad/syntax/lexer.hpp"
#include "host/classad/times.hpp"

namespace updraft::classad {
namespace {

using Kind = Expr::Kind;
using Nodes = std::vector<const Expr*>;

struct Spelling {
  std::string_view symbol;
  Operator op;
  int precedence = 0;
};

constexpr auto kBinary = std::to_array<Spelling>({
    {"||", Operator::kOr, 1},
    {"&&", Operator::kAnd, 2},
    {"|", Operator::kBitOr, 3},
    {"^", Operator::kBitXor, 4},
    {"&", Operator::kBitAnd, 5},
    {"==", Operator::kEqual, 6},
    {"!=", Operator::kNotEqual, 6},
    {"=?=", Operator::kIs, 6},
    {"=!=", Operator::kIsNot, 6},
    {"<", Operator::kLess, 7},
    {"<=", Operator::kLessOrEqual, 7},
    {">", Operator::kGreater, 7},
    {">=", Operator::kGreaterOrEqual, 7},
    {"<<", Operator::kShiftLeft, 8},
    {">>", Operator::kShiftRight, 8},
    {">>>", Operator::kShiftRightUnsigned, 8},
    {"+", Operator::kAdd, 9},
    {"-", Operator::kSubtract, 9},
    {"*", Operator::kMultiply, 10},
    {"/", Operator::kDivide, 10},
    {"%", Operator::kRemainder, 10},
});

constexpr auto kUnary = std::to_array<Spelling>(
    {{"!", Operator::kNot}, {"~", Operator::kBitNot}, {"+", Operator::kPlus}, {"-", Operator::kNegate}});

/// Recursive descent, with precedence climbing for the binary operators.
class Parser {
 public:
  Parser(std::string_view source, Syntax syntax, base::Arena& arena)
      : lexer_(source, syntax, arena), arena_(arena), token_(lexer_.next()) {}

  const Expr* whole() {
    const Expr* tree = expression();
    if (token_.kind != Token::Kind::kEnd) unexpected("an operator or the end of the expression");
    return tree;
  }

 private:
  using Rule = const Expr* (Parser::*)();

  const Expr* expression() { return nested(&Parser::conditional); }

  const Expr* nested(Rule rule) {
    if (++nesting_ > kMaxNesting) {
      throw SyntaxError(token_.offset, fmt::format("the expression nests more than {} deep", kMaxNesting));
    }
    const Expr* tree = (this->*rule)();
    --nesting_;
    return tree;
  }

  const Expr* conditional() {
    const Expr* condition = binary(1);
    if (!accept("?")) return condition;
    if (accept(":")) return operation(Operator::kElvis, {condition, expression()});
    const Expr* if_true = expression();
    expect(":");
    return operation(Operator::kConditional, {condition, if_true, expression()});
  }

  const Expr* binary(int least_precedence) {
    const Expr* left = unary();
    for (const Spelling* next = find(kBinary); next != nullptr && next->precedence >= least_precedence;
         next = find(kBinary)) {
      advance();
      const Expr* right = binary(next->precedence + 1);
      const bool is_logical = next->op == Operator::kAnd || next->op == Operator::kOr;
      left = is_logical && find(kBinary) == next ? logical_chain(*next, {left, right})
                                                 : operation(next->op, {left, right});
    }
    return left;
  }

  /// `&&` and `||` give the same value however a chain of them is grouped. So a long one, such as a list of hosts to
  /// avoid, becomes a balanced tree, and never reaches `kMaxHeight`.
  const Expr* logical_chain(const Spelling& link, Nodes operands) {
    constexpr std::size_t kLongestPlainChain = 64;
    while (find(kBinary) == &link) {
      advance();
      operands.push_back(binary(link.precedence + 1));
    }
    if (operands.size() > kLongestPlainChain) return balanced(link.op, operands);
    const Expr* tree = operands.front();
    for (const Expr* operand : std::span(operands).subspan(1)) tree = operation(link.op, {tree, operand});
    return tree;
  }

  const Expr* balanced(Operator op, std::span<const Expr* const> operands) {
    if (operands.size() == 1) return operands.front();
    const std::size_t half = operands.size() / 2;
    return operation(op, {balanced(op, operands.first(half)), balanced(op, operands.subspan(half))});
  }

  const Expr* unary() {
    const Spelling* prefix = find(kUnary);
    if (prefix == nullptr) return postfix();
    advance();
    return operation(prefix->op, {nested(&Parser::unary)});
  }

  const Expr* postfix() {
    const Expr* tree = primary();
    while (true) {
      if (accept("[")) {
        tree = operation(Operator::kSubscript, {tree, expression()});
        expect("]");
      } else if (accept(".")) {
        tree = node({.kind = Kind::kSelection, .name = name()}, {&tree, 1});
      } else if (accept("?:")) {
        tree = operation(Operator::kElvis, {tree, nested(&Parser::postfix)});
      } else {
        return tree;
      }
    }
  }

  const Expr* primary() {
    if (token_.kind == Token::Kind::kLiteral) return node({.value = advance().value});
    if (token_.kind == Token::Kind::kName) {
      const Token word = advance();
      return accept("(") ? call(word) : node({.kind = Kind::kReference, .name = word.text});
    }
    if (accept(".")) return node({.kind = Kind::kRootReference, .name = name()});
    if (accept("{")) return node({.kind = Kind::kList}, sequence("}"));
    if (accept("[")) return ad();
    if (!accept("(")) unexpected("a value");
    const Expr* inner = expression();
    expect(")");
    return operation(Operator::kParentheses, {inner});
  }

  const Expr* call(const Token& word) {
    const Name callee = word.text;
    const Nodes arguments = sequence(")");
    if (arguments.size() == 1 && arguments[0]->value.is_string() && (callee == "absTime" || callee == "relTime")) {
      const std::string_view written = arguments[0]->value.as_string();
      const auto time = callee == "absTime" ? parse_abs_time(written) : parse_rel_time(written);
      if (!time) throw SyntaxError(word.offset, fmt::format("{} cannot read this time", word.text));
      return node({.value = *time});
    }
    const auto salt = static_cast<std::uint32_t>(callee == "random" ? word.offset : 0);
    return node({.kind = Kind::kCall, .salt = salt, .name = callee, .function = find_function(callee)}, arguments);
  }

  Nodes sequence(std::string_view closer) {
    Nodes items;
    if (accept(closer)) return items;
    do {
      items.push_back(expression());
    } while (accept(",") || (closer == ")" && accept(";")));
    if (!accept(closer)) unexpected(fmt::format("',' or '{}'", closer));
    return items;
  }

  const Expr* ad() {
    Nodes bindings;
    while (!accept("]")) {
      if (accept(";")) continue;
      const Name attribute = name();
      expect("=");
      const Expr* definition = expression();
      bindings.push_back(node({.kind = Kind::kBinding, .name = attribute}, {&definition, 1}));
      if (!token_.is_symbol(";") && !token_.is_symbol("]")) unexpected("';' or ']'");
    }
    std::ranges::reverse(bindings);  // The last definition of a name wins.
    std::ranges::stable_sort(bindings, prints_before, &Expr::name);
    bindings.erase(std::ranges::unique(bindings, {}, &Expr::name).begin(), bindings.end());
    return node({.kind = Kind::kAd}, bindings);
  }

  Name name() {
    if (token_.kind != Token::Kind::kName) unexpected("a name");
    return advance().text;
  }

  const Expr* operation(Operator op, std::initializer_list<const Expr*> operands) {
    return node({.kind = Kind::kOperation, .op = op}, {operands.begin(), operands.size()});
  }

  const Expr* node(Expr expr, std::span<const Expr* const> children = {}) {
    for (const Expr* child : children) {
      expr.height = std::max(expr.height, static_cast<std::uint16_t>(child->height + 1));
    }
    if (expr.height > kMaxHeight) {
      throw SyntaxError(token_.offset, fmt::format("the expression chains more than {} operators", kMaxHeight));
    }
    expr.children = arena_.keep_all(children);
    return arena_.keep(expr);
  }

  [[nodiscard]] const Spelling* find(std::span<const Spelling> spellings) const {
    if (token_.kind != Token::Kind::kSymbol) return nullptr;
    const auto found = std::ranges::find(spellings, token_.text, &Spelling::symbol);
    return found == spellings.end() ? nullptr : &*found;
  }

  Token advance() {
    if (++tokens_ > kMaxTokens)
      throw SyntaxError(token_.offset, fmt::format("the expression has more than {} tokens", kMaxTokens));
    return std::exchange(token_, lexer_.next());
  }

  bool accept(std::string_view symbol) {
    if (!token_.is_symbol(symbol)) return false;
    advance();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) unexpected(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (token_.is_symbol("=")) {
      throw SyntaxError(token_.offset, "'=' assigns, so it cannot appear inside an expression",
                        "compare with '==', or with '=?=' to respect case and get false for a missing attribute");
    }
    const std::string found = token_.kind == Token::Kind::kEnd       ? "the expression ends"
                              : token_.kind == Token::Kind::kLiteral ? "found a value"
                                                                     : fmt::format("found '{}'", token_.text);
    throw SyntaxError(token_.offset, fmt::format("expected {}, but {}", wanted, found));
  }

  Lexer lexer_;
  base::Arena& arena_;
  Token token_;
  int nesting_ = 0;
  int tokens_ = 0;
};

}  // namespace

const Expr& parse(std::string_view source, Syntax syntax, base::Arena& arena) {
  // Most texts are plain integers. One that starts with 0 may be octal.
  std::int64_t integer = 0;
  if (!source.empty() && source.front() > '0' && source.front() <= '9') {
    const auto [end, error] = std::from_chars(source.begin(), source.end(), integer);
    if (error == std::errc() && end == source.end()) return *arena.keep(Expr{.value = Value::integer(integer)});
  }
  return *Parser(source, syntax, arena).whole();
}

const Expr& parse_or_error(std::string_view source, Syntax syntax, base::Arena& arena) try {
  return parse(source, syntax, arena);
} catch (const SyntaxError&) {
  return *arena.keep(Expr{.value = Value::error()});
}

base::Diagnostic describe(const SyntaxError& error, std::string_view name, std::string_view source,
                          base::Location where) {
  const std::string_view before = source.substr(0, error.offset());
  const std::size_t line_start = before.rfind('\n') + 1;
  if (where.line > 0) where.line += static_cast<std::size_t>(std::ranges::count(before, '\n'));
  const std::string lead = line_start == 0 && !name.empty() ? fmt::format("{} = ", name) : "";
  const std::string_view line = source.substr(line_start, source.find('\n', line_start) - line_start);
  return {std::move(where), error.what(), error.remedy(), lead + std::string(line),
          lead.size() + before.size() - line_start};
}

Expression::Expression(std::string_view source) : tree_(&parse(arena_->keep_text(source), Syntax::kLong, *arena_)) {}

Expression::Expression(std::string_view source, std::string_view name, const base::Location& where) try
    : Expression(source) {
} catch (const SyntaxError& error) {
  throw base::InputError(describe(error, name, source, where));
}

}  // namespace updraft::classad
