#include "host/classad/syntax/unparse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/classad/limits.hpp"
#include "host/classad/times.hpp"

namespace updraft::classad {
namespace {

// In the order of `Operator`.
constexpr auto kSymbols = std::to_array<std::string_view>({"||", "&&", "|", "^",  "&",  "==", "!=",  "is", "isnt",
                                                           "<",  "<=", ">", ">=", "<<", ">>", ">>>", "+",  "-",
                                                           "*",  "/",  "%", "?:", "!",  "~",  "+",   "-"});

bool is_reserved(const Name& name) {
  static constexpr auto kReserved =
      std::to_array<Name>({"error", "false", "is", "isnt", "parent", "true", "undefined"});
  return std::ranges::find(kReserved, name) != kReserved.end();
}

std::string real_text(double number) {
  if (number == 0) return fmt::format("{:.1f}", number);
  if (std::isnan(number)) return R"(real("NaN"))";
  if (std::isinf(number)) return number > 0 ? R"(real("INF"))" : R"(real("-INF"))";
  return fmt::format("{:.15E}", number);
}

std::string quoted(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) {
    if (const std::size_t index = std::string_view("\a\b\f\n\r\t\v\\").find(c); index != std::string_view::npos) {
      result += {'\\', "abfnrtv\\"[index]};
    } else if (c == quote) {
      result += {'\\', c};
    } else if (const auto byte = static_cast<unsigned char>(c); byte < 0x20 || byte >= 0x7F) {
      result += fmt::format("\\{:03o}", byte);
    } else {
      result += c;
    }
  }
  return result + quote;
}

std::string typed_real(double number) {
  const std::string digits = fmt::format("{}", number);
  return !std::isfinite(number)                            ? real_text(number)
         : digits.find_first_of(".e") == std::string::npos ? digits + ".0"
                                                           : digits;
}

std::string typed_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) result.append(c == '"' ? "\\" : "").push_back(c);
  return result + '"';
}

class Printer {
 public:
  explicit Printer(Layout layout) : layout_(layout) {}

  std::string take() { return std::move(out_); }

  void print(const Value& value) {
    switch (value.type()) {
      case Type::kBoolean: out_ += value.is_true() ? "true" : "false"; break;
      case Type::kInteger: out_ += std::to_string(value.as_integer()); break;
      case Type::kReal:
        out_ += layout_ == Layout::kAsTyped ? typed_real(value.as_real()) : real_text(value.as_real());
        break;
      case Type::kString:
        out_ += layout_ == Layout::kAsTyped ? typed_string(value.as_string()) : quoted(value.as_string(), '"');
        break;
      case Type::kList: print(value.as_list()); break;
      case Type::kAd: print_ad(*value.scope()); break;
      case Type::kAbsTime: out_ += fmt::format(R"(absTime("{}"))", format_time(value)); break;
      case Type::kRelTime: out_ += fmt::format(R"(relTime("{}"))", format_time(value)); break;
      default: out_ += type_name(value.type());
    }
  }

  void print(const Expr& expr) {
    if (out_.size() > kMaxEvaluationBytes) return;
    switch (expr.kind) {
      case Expr::Kind::kRootReference: out_ += '.'; [[fallthrough]];
      case Expr::Kind::kReference: print_name(expr.name); break;
      case Expr::Kind::kSelection:
        print(expr.child(0));
        out_ += fmt::format(".{}", expr.name.spelling());
        break;
      case Expr::Kind::kOperation: print_operation(expr); break;
      case Expr::Kind::kCall: print_call(expr); break;
      case Expr::Kind::kList: print_list(expr); break;
      case Expr::Kind::kAd: print_ad(Scope{.nested = &expr}); break;
      default: print(expr.value);
    }
  }

 private:
  void print_name(const Name& name) {
    const bool plain = base::is_name(name.spelling()) && !is_reserved(name);
    out_ += plain ? std::string(name.spelling()) : quoted(name.spelling(), '\'');
  }

  /// Prints each operand behind its piece, and then the last piece.
  void print_around(const Expr& expr, std::initializer_list<std::string_view> pieces) {
    std::size_t index = 0;
    for (const std::string_view piece : pieces) {
      out_ += piece;
      if (index < expr.children.size()) print(expr.child(index++));
    }
  }

  void print_operation(const Expr& expr) {
    if (expr.op == Operator::kParentheses) {
      print_around(expr, {"(", ")"});
    } else if (expr.op == Operator::kSubscript) {
      print_around(expr, {"", "[", "]"});
    } else if (layout_ == Layout::kAsTyped && (expr.op == Operator::kIs || expr.op == Operator::kIsNot)) {
      print_around(expr, {"", expr.op == Operator::kIs ? " =?= " : " =!= "});
    } else if (expr.op == Operator::kConditional) {
      print_around(expr, {"", " ? ", " : "});
    } else if (const std::string_view symbol = kSymbols[static_cast<std::size_t>(expr.op)]; expr.children.size() == 1) {
      print_around(expr, {fmt::format("{}{}", layout_ == Layout::kAsTyped ? "" : " ", symbol)});
    } else {
      print_around(expr, {"", fmt::format(" {} ", symbol)});
    }
  }

  void print_call(const Expr& call) {
    out_ += fmt::format("{}(", call.name.spelling());
    for (std::size_t i = 0; i < call.children.size(); ++i) {
      if (i > 0) out_ += ',';
      print(call.child(i));
    }
    out_ += ')';
  }

  void print_list(const Expr& list) {
    print_block("{,}", 3, list.children.size(), [&](std::size_t i) { print(list.child(i)); });
  }

  void print_ad(const Scope& ad) {
    const std::vector<Name> names = ad.names();
    print_block("[; ]", 4, names.size(), [&](std::size_t i) {
      print_name(names[i]);
      out_ += " = ";
      print(*ad.find(names[i]));
    });
  }

  /// `marks` holds the opening bracket, the separator and the closing bracket.
  template <class PrintItem>
  void print_block(std::string_view marks, std::size_t step, std::size_t count, const PrintItem& print_item) {
    const auto new_line = [&](std::string_view on_one_line) {
      out_ += layout_ != Layout::kIndented ? std::string(on_one_line) : '\n' + std::string(indent_, ' ');
    };
    indent_ += step;
    new_line("");
    out_ += marks.front();
    if (layout_ != Layout::kIndented) out_ += ' ';
    indent_ += step;
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) out_ += marks.substr(1, marks.size() - 2);
      new_line("");
      print_item(i);
    }
    indent_ -= step;
    new_line(" ");
    out_ += marks.back();
    indent_ -= step;
  }

  Layout layout_;
  std::size_t indent_ = 0;
  std::string out_;
};

}  // namespace

std::string unparse(const Expr& expr, Layout layout) {
  Printer printer(layout);
  printer.print(expr);
  return printer.take();
}

std::string unparse(const Value& value) { return unparse(Expr{.value = value}); }

}  // namespace updraft::classad
