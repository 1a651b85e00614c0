#pragma once

#include <string>
#include <string_view>

namespace updraft::cli {

/// A JSON string, with its quotes. Ads hold bytes, and those that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

/// The shortest digits that give the number back, or "INF", "-INF" or "NaN" as a string.
[[nodiscard]] std::string json_number(double number);

}  // namespace updraft::cli
