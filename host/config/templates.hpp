#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace updraft::config {

[[nodiscard]] bool is_template_category(std::string_view category);

/// What `use CATEGORY : NAME(ARGUMENTS)` sets for a negotiator, as configuration text. It is empty for the many
/// templates that have no bearing on one. Nothing for one that HTCondor 25.14 does not have, and that might.
[[nodiscard]] std::optional<std::string> template_text(std::string_view category, std::string_view name,
                                                       std::string_view arguments);

}  // namespace updraft::config
