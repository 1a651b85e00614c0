#include "host/config/statements.hpp"

#include <algorithm>

#include "host/base/ascii.hpp"

namespace updraft::config {

std::optional<Statement> split_statement(std::string_view line) {
  const std::size_t at = line.find_first_of("=:");
  if (at == std::string_view::npos) return std::nullopt;
  const bool opens_block = at > 0 && line.substr(at - 1).starts_with("@=");
  const std::string_view head = base::trim(line.substr(0, opens_block ? at - 1 : at));
  const std::string_view word = head.substr(0, head.find_first_of(base::kBlanks));
  return Statement{word, base::trim(head.substr(word.size())), opens_block ? '@' : line[at],
                   base::trim(line.substr(at + 1))};
}

std::string_view LogicalLines::physical_line() {
  const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
  rest_.remove_prefix(line.size());

  rest_.remove_prefix(std::min<std::size_t>(rest_.starts_with("\r\n") ? 2 : 1, rest_.size()));
  ++lines_read_;
  return base::trim(line);
}

std::optional<std::string> LogicalLines::next() {
  std::string whole;
  while (whole.empty() || whole.starts_with('#')) {
    if (rest_.empty()) return std::nullopt;
    whole = physical_line();
  }
  started_at_ = lines_read_;
  for (bool continued = whole.ends_with('\\'); continued;) {
    whole.pop_back();
    std::string_view line = physical_line();
    // Of a comment in between, HTCondor keeps only the last character, so it must end in a backslash too.
    if (line.starts_with('#')) line = line.substr(line.size() - 1);
    whole += line;
    continued = line.ends_with('\\');
  }
  return whole;
}

std::optional<std::string> LogicalLines::block(std::string_view tag) {
  std::string value;
  while (const std::optional<std::string> line = next()) {
    if (line->starts_with('@') && line->substr(1) == tag) return value;
    value.append(value.empty() ? "" : "\n").append(*line);
  }
  return std::nullopt;
}

}  // namespace updraft::config
