#include "matchmaker/cli/format/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace updraft::cli {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_strings(std::span<const std::string> texts) {
  std::string items;
  for (const std::string& text : texts) items += (items.empty() ? "" : ", ") + json_string(text);
  return '[' + items + ']';
}

std::string json_number(double number) {
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number > 0 ? R"("INF")" : R"("-INF")";
  return fmt::format("{}", number);
}

}  // namespace updraft::cli
