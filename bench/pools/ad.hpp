#pragma once

#include <fmt/core.h>

#include <concepts>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace updraft::bench {

/// An attribute's value as it is printed. A string is taken as an expression: `quoted` makes a literal of it.
struct Expression {
  Expression(std::string source) : text(std::move(source)) {}
  Expression(std::string_view source) : text(source) {}
  Expression(const char* source) : text(source) {}
  Expression(std::integral auto number) : text(fmt::format("{}", number)) {}
  Expression(double number) : text(fmt::format("{:.2f}", number)) {}

  std::string text;
};

template <class... Arguments>
[[nodiscard]] std::string quoted(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return '"' + fmt::format(format, std::forward<Arguments>(arguments)...) + '"';
}

[[nodiscard]] std::string joined(const std::vector<std::string>& parts, std::string_view between);
[[nodiscard]] std::string list_of(const std::vector<std::string>& items);

/// An ad that is being made up.
class Ad {
 public:
  /// Braces are evaluated from left to right, so each attribute may throw the dice. The arguments of a call are not:
  /// at most one of them may, or the pool would depend on the compiler.
  using Attributes = std::initializer_list<std::pair<std::string, Expression>>;

  Ad(Attributes attributes = {}) { set(attributes); }

  /// Each replaces an attribute that is spelled exactly the same.
  void set(Attributes attributes);
  void set(const std::string& name, Expression value);
  void take(const Ad& other);
  void erase(const std::string& name) { attributes_.erase(name); }

  /// The attribute must be there.
  [[nodiscard]] const std::string& operator[](const std::string& name) const { return attributes_.at(name); }
  /// In the long form, without the empty line that ends an ad.
  [[nodiscard]] std::string lines() const;

 private:
  std::map<std::string, std::string> attributes_;
};

}  // namespace updraft::bench
