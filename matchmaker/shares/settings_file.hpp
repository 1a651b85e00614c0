// What Grid Engine's and Maui's files have in common.
#pragma once

#include <span>

#include "host/base/diagnostic.hpp"

namespace updraft::shares {

/// `KEY VALUE` or `KEY=VALUE`.
struct SettingLine {
  std::string key;
  std::string value;
  base::Location where;

  [[nodiscard]] bool is(std::string_view name) const;
  /// `text` must be a number in that range, or else it is a `base::InputError` of this line.
  [[nodiscard]] double number(std::string_view text, double least, double most = 1e18) const;
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy = "") const;
};

/// Without comments and empty lines. A final backslash continues a line.
[[nodiscard]] std::vector<SettingLine> read_setting_lines(const std::string& path);

/// One warning that names them all, unless there are none.
void name_ignored(std::span<const std::string> names, const std::string& path, base::Diagnostics& warnings);

}  // namespace updraft::shares
