#include "bench/pools/ad.hpp"

#include <fmt/format.h>

namespace updraft::bench {

std::string joined(const std::vector<std::string>& parts, std::string_view between) {
  return fmt::format("{}", fmt::join(parts, between));
}

std::string list_of(const std::vector<std::string>& items) { return "{ " + joined(items, ",") + " }"; }

void Ad::set(Attributes attributes) {
  for (const auto& [name, value] : attributes) set(name, value);
}

void Ad::set(const std::string& name, Expression value) { attributes_[name] = std::move(value.text); }

void Ad::take(const Ad& other) {
  for (const auto& [name, text] : other.attributes_) set(name, text);
}

std::string Ad::lines() const {
  std::string lines;
  for (const auto& [name, text] : attributes_) lines.append(name).append(" = ").append(text).append("\n");
  return lines;
}

}  // namespace updraft::bench
