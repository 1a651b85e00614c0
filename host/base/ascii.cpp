#include "host/base/ascii.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace updraft::base {

std::string lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper);
  return result;
}

bool is_name(std::string_view text) {
  return !text.empty() && starts_name(text.front()) && std::ranges::all_of(text, continues_name);
}

int compare_ignoring_case(std::string_view left, std::string_view right) {
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    const int order = static_cast<unsigned char>(to_lower(left[i])) - static_cast<unsigned char>(to_lower(right[i]));
    if (order != 0) return order;
  }
  return static_cast<int>(left.size() > right.size()) - static_cast<int>(left.size() < right.size());
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::array<bool, 256> separates{};
  for (const char c : separators) separates[static_cast<unsigned char>(c)] = true;
  std::vector<std::string_view> pieces;
  pieces.reserve(text.size() / 8 + 1);
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i < text.size() && !separates[static_cast<unsigned char>(text[i])]) continue;
    if (i > start) pieces.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  return pieces;
}

std::vector<std::string_view> list_items(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> items = split(text, separators);
  std::ranges::transform(items, items.begin(), trim);
  std::erase(items, std::string_view());
  return items;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      diagonal =
          std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string printable(std::string_view text, std::string_view spared) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 && byte < 0xA0 && result.ends_with('\xC2')) {  // The upper control characters, in UTF-8.
      result.replace(result.size() - 1, 1, fmt::format("\\xC2\\x{:02X}", byte));
    } else if ((byte < 0x20 || byte == 0x7F) && spared.find(c) == std::string_view::npos) {
      result += fmt::format("\\x{:02X}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace updraft::base
