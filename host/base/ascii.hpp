// Byte-wise text helpers. ClassAds and HTCondor's configuration fold ASCII letters only, whatever the locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace updraft::base {

inline constexpr std::string_view kBlanks = " \t\r\n\v\f";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr bool starts_name(char c) { return c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z'); }
constexpr bool continues_name(char c) { return starts_name(c) || is_digit(c); }

[[nodiscard]] std::string lower(std::string_view text);
[[nodiscard]] std::string upper(std::string_view text);
[[nodiscard]] bool is_name(std::string_view text);

/// Negative, zero or positive, like `strcasecmp` in the C locale.
[[nodiscard]] int compare_ignoring_case(std::string_view left, std::string_view right);

[[nodiscard]] inline bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() && compare_ignoring_case(left, right) == 0;
}

[[nodiscard]] constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

[[nodiscard]] constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// Takes the first line off `text`, and returns it without its line feed.
constexpr std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size() + (line.size() < text.size() ? 1 : 0));
  return line;
}

/// The non-empty pieces between any of `separators`.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The items of a list as HTCondor reads one: split, trimmed, and without the empty ones.
[[nodiscard]] std::vector<std::string_view> list_items(std::string_view text, std::string_view separators = ", \t\r\n");

/// The fewest bytes to add, drop or change that make one text of the other.
[[nodiscard]] std::size_t edit_distance(std::string_view from, std::string_view to);

/// `text` with control characters spelled as `\xNN`, so that it cannot steer a terminal or forge a line.
[[nodiscard]] std::string printable(std::string_view text, std::string_view spared = "");

}  // namespace updraft::base
