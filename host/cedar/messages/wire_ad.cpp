#include "host/cedar/messages/wire_ad.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/cedar/error.hpp"
#include "host/classad/syntax/parser.hpp"

namespace updraft::cedar {

using classad::Expr;

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : base::printable(text)) result += c == '"' ? std::string("\\\"") : std::string(1, c);
  return result + '"';
}

bool is_private(std::string_view name) {
  constexpr std::string_view kPrefix = "_condor_Priv";
  constexpr std::array kNames = {"Capability", "ClaimId", "ClaimIds", "ClaimIdList", "ChildClaimIds", "TransferKey"};
  return base::equal_ignoring_case(name.substr(0, kPrefix.size()), kPrefix) ||
         std::ranges::any_of(kNames, [&](const char* secret) { return base::equal_ignoring_case(name, secret); });
}

Attribute Attribute::parse(std::string_view line) {
  const std::size_t equals = line.find('=');
  const Attribute attribute{base::trim(line.substr(0, equals)), base::trim(line.substr(equals + 1))};
  if (equals == std::string_view::npos || attribute.name.empty()) {
    throw WireError("an ad has a line that is not 'Name = value'");
  }
  return attribute;
}

WireAd WireAd::read(Channel& channel, Types types) {
  WireAd ad;
  const auto add = [&](std::string_view line) {
    const auto [name, source] = Attribute::parse(line);
    ad.set_expression(name, source);
  };
  for_each_line(channel, add, types);
  return ad;
}

Channel& WireAd::write(Channel& channel, Types types) const {
  channel.put(std::ssize(entries_));
  for (const auto& [key, entry] : entries_) channel.put(entry.name + " = " + entry.source);
  return types == Types::kIncluded ? channel.put("").put("") : channel;
}

WireAd& WireAd::set_expression(std::string_view name, std::string_view source) {
  entries_.insert_or_assign(base::lower(name), Entry{std::string(name), std::string(source)});
  return *this;
}

WireAd& WireAd::set(std::string_view name, double number) {
  return set_expression(name, std::isfinite(number) ? fmt::format("{:#}", number) : "error");
}

std::string_view WireAd::source(std::string_view name) const {
  const auto found = entries_.find(base::lower(name));
  return found != entries_.end() ? found->second.source : std::string_view();
}

std::string WireAd::string(std::string_view name) const {
  const Expr* definition = find(name);
  return std::string(definition != nullptr ? definition->value.string_or("") : "");
}

std::optional<double> WireAd::number(std::string_view name) const {
  const Expr* definition = find(name);
  if (definition == nullptr) return std::nullopt;
  const bool is_negated = definition->is(Expr::Kind::kOperation) && definition->op == classad::Operator::kNegate;
  const classad::Value& value = (is_negated ? definition->child(0) : *definition).value;
  return value.is_number() ? std::optional(is_negated ? -value.as_real() : value.as_real()) : std::nullopt;
}

const Expr* WireAd::find(const classad::Name& name) const {
  const auto found = entries_.find(base::lower(name.spelling()));
  if (found == entries_.end()) return nullptr;
  const Entry& entry = found->second;
  if (entry.parsed == nullptr) {
    entry.arena = std::make_shared<base::Arena>();
    entry.parsed = &classad::parse_or_error(entry.arena->keep_text(entry.source), classad::Syntax::kLong, *entry.arena);
  }
  return entry.parsed;
}

std::vector<classad::Name> WireAd::names() const {
  return base::mapped(entries_, [](const auto& entry) { return classad::Name(entry.second.name); });
}

}  // namespace updraft::cedar
