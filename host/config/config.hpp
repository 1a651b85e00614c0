#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/diagnostic.hpp"

namespace updraft::config {

/// Variables of a process's environment.
using Environment = std::map<std::string, std::string, std::less<>>;

/// Is set to the name of a `use SECURITY` template that we do not know, so that no connection is made without it.
inline constexpr std::string_view kUnknownSecurityTemplate = "UPDRAFT_UNKNOWN_SECURITY_TEMPLATE";

struct Setting {
  std::string name;  ///< As it was last spelled.
  std::string value;
  base::Location where;
  bool is_default = false;
};

/// HTCondor's table of macros, as a negotiator sees it: `LOCALNAME.KNOB` overrides `NEGOTIATOR.KNOB`, which overrides
/// `KNOB`. Names ignore case, and values are expanded when they are read.
class Config {
 public:
  explicit Config(std::string_view local_name = "", Environment environment = {});

  /// A `$(NAME)` in its own value stands for the value so far.
  void set(Setting setting);

  /// Null if it was never set.
  [[nodiscard]] const Setting* unexpanded(std::string_view name) const;

  /// Nothing if it is unset or empty. Throws `base::InputError` if it cannot be expanded.
  [[nodiscard]] std::optional<Setting> find(std::string_view name) const;

  [[nodiscard]] std::string value(std::string_view name, std::string_view otherwise = "") const {
    const std::optional<Setting> setting = find(name);
    return setting ? setting->value : std::string(otherwise);
  }

  /// In lower case, sorted, and without the negotiator's prefixes.
  [[nodiscard]] std::vector<std::string> names() const;

  [[nodiscard]] const Environment& environment() const { return environment_; }

 private:
  [[nodiscard]] std::string_view without_prefix(std::string_view key) const;

  std::vector<std::string> prefixes_;  // The stronger first.
  Environment environment_;
  std::map<std::string, Setting> settings_;
};

}  // namespace updraft::config
