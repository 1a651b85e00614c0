#pragma once

#include <ostream>
#include <span>
#include <string>
#include <string_view>

namespace updraft::cli {

/// A JSON string, with its quotes. Ads hold bytes, and those that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

[[nodiscard]] std::string json_strings(std::span<const std::string> texts);

/// The shortest digits that give the number back, or "INF", "-INF" or "NaN" as a string.
[[nodiscard]] std::string json_number(double number);

/// Prints an array with an object on each line. `fields(i)` gives what stands between the braces of one.
template <class Fields>
void print_objects(std::ostream& out, std::size_t count, const Fields& fields) {
  out << '[';
  for (std::size_t i = 0; i < count; ++i) out << (i == 0 ? "\n  {" : ",\n  {") << fields(i) << '}';
  out << ']';
}

}  // namespace updraft::cli
