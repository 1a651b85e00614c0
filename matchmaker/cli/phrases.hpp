// Numbers and times for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace updraft::cli {

[[nodiscard]] std::string counted(std::size_t count, std::string_view noun, std::string_view plural = "s");

/// At most two decimals, and none that are 0.
[[nodiscard]] std::string amount(double number);

/// Of a fraction, with one decimal.
[[nodiscard]] std::string percent(double fraction);

/// In the unit that suits it.
[[nodiscard]] std::string duration(std::int64_t seconds);

[[nodiscard]] std::string date(std::int64_t epoch);

}  // namespace updraft::cli
