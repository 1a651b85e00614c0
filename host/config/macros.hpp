#pragma once

#include <set>

#include "host/config/config.hpp"

namespace updraft::config {

/// `$(name)`, `$(name:fallback)` or `$FUNCTION(body)`.
struct Macro {
  std::size_t start;
  std::size_t end;
  std::string_view function;
  std::string_view body;

  [[nodiscard]] std::string_view name() const { return body.substr(0, body.find(':')); }
  [[nodiscard]] std::string_view fallback() const { return body.substr(std::min(name().size() + 1, body.size())); }
};

/// The first macro that starts at or after `from`. `$$(...)`, which is for a schedd, is none.
[[nodiscard]] std::optional<Macro> next_macro(std::string_view value, std::size_t from);

/// Throws `base::InputError` if `value`, which comes from `origin`, has grown too long.
void check_size(const std::string& value, const Setting& origin);

/// Expands the macros of one setting, which its errors name.
class Expander {
 public:
  Expander(const Config& config, const Setting& origin) : config_(config), origin_(origin) {}

  [[nodiscard]] std::string expand(std::string_view value);

  /// A function's argument: the value of the macro of that name or, if there is none, the argument itself.
  [[nodiscard]] std::string argument(std::string_view name);
  /// Empty if there is no such macro.
  [[nodiscard]] std::optional<std::string> value_of(std::string_view name);

  [[noreturn]] void fail(const std::string& cause) const;
  [[nodiscard]] const Config& config() const { return config_; }
  /// The macros so far that had neither a value nor a fallback.
  [[nodiscard]] const std::set<std::string>& undefined() const { return undefined_; }

 private:
  std::string replacement(const Macro& macro);

  const Config& config_;
  const Setting& origin_;
  std::set<std::string> undefined_;
  int depth_ = 0;
  int expansions_ = 0;
};

[[nodiscard]] bool is_macro_function(std::string_view name);

/// `body` has had its own macros expanded.
[[nodiscard]] std::string call_macro_function(std::string_view name, std::string_view body, Expander& expander);

}  // namespace updraft::config
