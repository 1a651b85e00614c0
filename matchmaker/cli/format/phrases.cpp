#include "matchmaker/cli/format/phrases.hpp"

#include <algorithm>

#include <fmt/chrono.h>

#include "host/base/ascii.hpp"

namespace updraft::cli {

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string amount(double number) {
  std::string digits = fmt::format("{:.2f}", number);
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits;
}

std::string shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  std::size_t end = most - 3;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;  // Not within a character.
  return std::string(text.substr(0, end)) + "...";
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) { return base::continues_name(c) || c == '@' || c == '.' || c == '-'; };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + '\'';
}

std::string percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string duration(std::int64_t seconds) {
  for (const auto& [length, unit] : {std::pair(86'400.0, "d"), std::pair(3600.0, "h"), std::pair(60.0, "min")}) {
    if (const double count = static_cast<double>(seconds) / length; count >= 2)
      return fmt::format("{:.1f} {}", count, unit);
  }
  return fmt::format("{} s", seconds);
}

std::string date(std::int64_t epoch) {
  std::tm fields{};
  return ::gmtime_r(&epoch, &fields) != nullptr ? fmt::format("{:%F %T} UTC", fields) : std::to_string(epoch);
}

}  // namespace updraft::cli
