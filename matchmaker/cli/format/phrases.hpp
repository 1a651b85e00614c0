// Numbers and times for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace updraft::cli {

[[nodiscard]] std::string counted(std::size_t count, std::string_view noun, std::string_view plural = "s");

/// At most two decimals, and none that are 0.
[[nodiscard]] std::string amount(double number);

/// At most about so many bytes, the last of them "..." if some are cut.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t most);

/// In quotes, where a shell needs them.
[[nodiscard]] std::string shell_word(std::string_view text);

/// Of a fraction, with one decimal.
[[nodiscard]] std::string percent(double fraction);

/// In the unit that suits it.
[[nodiscard]] std::string duration(std::int64_t seconds);

[[nodiscard]] std::string date(std::int64_t epoch);

}  // namespace updraft::cli
