#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/base/diagnostic.hpp"

namespace updraft::config {

/// `WORD = VALUE`, `WORD @=TAG` or `WORD OPTIONS : VALUE`, with blanks trimmed.
struct Statement {
  std::string_view word;
  std::string_view options;
  char mark;  ///< '=', '@' or ':'
  std::string_view value;
};

/// Nothing if the line has none of the marks.
[[nodiscard]] std::optional<Statement> split_statement(std::string_view line);

/// Gives a configuration text's lines without comments and empty ones, and with continued ones joined.
class LogicalLines {
 public:
  explicit LogicalLines(std::string_view content) : rest_(content) {}

  [[nodiscard]] std::optional<std::string> next();
  /// The lines up to `@tag`, or nothing if that never comes.
  [[nodiscard]] std::optional<std::string> block(std::string_view tag);
  /// Where the latest line started.
  [[nodiscard]] std::size_t line_number() const { return started_at_; }

 private:
  std::string_view physical_line();

  std::string_view rest_;
  std::size_t lines_read_ = 0;
  std::size_t started_at_ = 0;
};

}  // namespace updraft::config
