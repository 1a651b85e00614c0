#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/text/diagnostic.hpp"

namespace updraft::config {

struct Setting {
  std::string name;  ///< As it was last spelled.
  std::string value;
  text::Location where;
};

/// HTCondor's table of macros. Names ignore case, and values are expanded when they are read.
class Config {
 public:
  /// A `$(NAME)` in its own value stands for the value so far.
  void set(Setting setting);

  /// The expanded value that a negotiator sees, for which `NEGOTIATOR.NAME` overrides `NAME`. Nothing if it is unset
  /// or empty. Throws `text::InputError` if it cannot be expanded.
  [[nodiscard]] std::optional<Setting> find(std::string_view name) const;

  /// In lower case, sorted, and without the negotiator's prefix.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  [[nodiscard]] const Setting* raw(std::string_view name) const;
  void expand(std::string_view value, const Setting& origin, int depth, std::string& out) const;

  std::map<std::string, Setting> settings_;
};

}  // namespace updraft::config
