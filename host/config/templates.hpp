#pragma once

#include <optional>
#include <string_view>

namespace updraft::config {

[[nodiscard]] bool is_template_category(std::string_view category);

/// What `use CATEGORY : NAME` sets for a negotiator, as configuration text. It is empty for the many templates that
/// have no bearing on one. Nothing for a policy that HTCondor 23.9.6 does not have, which might.
[[nodiscard]] std::optional<std::string_view> template_text(std::string_view category, std::string_view name);

}  // namespace updraft::config
