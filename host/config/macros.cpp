#include "host/config/macros.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/ascii.hpp"

namespace updraft::config {
namespace {

constexpr int kMaxMacroDepth = 64;
constexpr int kMaxExpansions = 100'000;
constexpr std::size_t kMaxBytes = std::size_t{1} << 20U;

bool in_macro_name(char c) { return base::continues_name(c) || c == '.' || c == '/'; }

/// The offset behind the parenthesis that closes the one at `open`.
std::optional<std::size_t> end_of_group(std::string_view value, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < value.size(); ++i) {
    depth += static_cast<int>(value[i] == '(') - static_cast<int>(value[i] == ')');
    if (depth == 0) return i + 1;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Macro> next_macro(std::string_view value, std::size_t from) {
  for (std::size_t start = value.find('$', from); start != std::string_view::npos; start = value.find('$', start + 1)) {
    const std::string_view rest = value.substr(start + 1);
    const std::string_view function(rest.begin(), std::ranges::find_if_not(rest, base::continues_name));
    const std::size_t open = start + 1 + function.size();
    if (!value.substr(open).starts_with('(') || (start > 0 && value[start - 1] == '$')) continue;
    if (!function.empty() && !is_macro_function(function)) continue;
    const std::optional<std::size_t> end = end_of_group(value, open);
    return end ? std::optional(Macro{start, *end, function, value.substr(open + 1, *end - open - 2)}) : std::nullopt;
  }
  return std::nullopt;
}

void check_size(const std::string& value, const Setting& origin) {
  if (value.size() <= kMaxBytes) return;
  throw base::InputError({origin.where, fmt::format("{} grows past {} bytes", origin.name, kMaxBytes)});
}

std::string Expander::expand(std::string_view value) {
  ++depth_;
  ++expansions_;
  if (depth_ > kMaxMacroDepth) fail("its macros refer to each other without end");
  if (expansions_ > kMaxExpansions) fail(fmt::format("that takes over {} macros", kMaxExpansions));
  std::string out;
  std::size_t done = 0;
  while (const auto macro = next_macro(value, done)) {
    out.append(value.substr(done, macro->start - done)).append(replacement(*macro));
    check_size(out, origin_);
    done = macro->end;
  }
  --depth_;
  return out.append(value.substr(done));
}

std::string Expander::replacement(const Macro& macro) {
  if (!macro.function.empty()) return call_macro_function(macro.function, expand(macro.body), *this);
  const std::string name = expand(macro.name());
  if (name.empty() || !std::ranges::all_of(name, in_macro_name)) return "$(" + expand(macro.body) + ')';
  if (base::equal_ignoring_case(name, "DOLLAR")) return "$";
  const Setting* named = config_.unexpanded(name);
  if (named == nullptr && macro.name() == macro.body) undefined_.insert(name);
  return expand(named != nullptr && !named->value.empty() ? named->value : macro.fallback());
}

std::optional<std::string> Expander::value_of(std::string_view name) {
  const Setting* named = config_.unexpanded(base::trim(name));
  return named != nullptr ? std::optional(expand(named->value)) : std::nullopt;
}

std::string Expander::argument(std::string_view name) { return value_of(name).value_or(std::string(name)); }

void Expander::fail(const std::string& cause) const {
  throw base::InputError({origin_.where, fmt::format("cannot expand {}: {}", origin_.name, cause)});
}

}  // namespace updraft::config
