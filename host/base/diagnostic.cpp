#include "host/base/diagnostic.hpp"

#include <fmt/core.h>

#include "host/base/ascii.hpp"

namespace updraft::base {
namespace {

/// A window of the excerpt around the caret: one START expression can fill a screen.
std::string format_excerpt(std::string_view excerpt, std::size_t caret) {
  constexpr std::size_t kWidth = 100;
  constexpr std::size_t kBeforeCaret = 70;
  const bool has_caret = caret <= excerpt.size();
  const std::size_t start = has_caret && caret > kBeforeCaret ? caret - kBeforeCaret : 0;
  const std::string_view lead = start > 0 ? "..." : "";
  const std::string_view tail = excerpt.size() - start > kWidth ? "..." : "";
  std::string result = fmt::format("\n    | {}{}{}", lead, printable(excerpt.substr(start, kWidth)), tail);
  if (has_caret) {
    const std::size_t indent = lead.size() + printable(excerpt.substr(start, caret - start)).size();
    result += fmt::format("\n    | {}^", std::string(indent, ' '));
  }
  return result;
}

std::string format_errors(const std::vector<Diagnostic>& diagnostics) {
  std::string result;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!result.empty()) result += '\n';
    result += format(diagnostic, Severity::kError);
  }
  return result;
}

}  // namespace

std::string format(const Diagnostic& diagnostic, Severity severity) {
  std::string result = printable(diagnostic.where.file);
  if (diagnostic.where.line > 0) result += fmt::format(":{}", diagnostic.where.line);
  result += fmt::format(": {}: {}", severity == Severity::kError ? "error" : "warning", printable(diagnostic.cause));
  if (!diagnostic.excerpt.empty()) result += format_excerpt(diagnostic.excerpt, diagnostic.caret);
  if (!diagnostic.remedy.empty()) result += fmt::format("\n  remedy: {}", printable(diagnostic.remedy));
  return result;
}

InputError::InputError(const std::vector<Diagnostic>& diagnostics) : std::runtime_error(format_errors(diagnostics)) {}

}  // namespace updraft::base
