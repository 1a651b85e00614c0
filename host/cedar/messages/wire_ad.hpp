#pragma once

#include <concepts>
#include <map>
#include <vector>

#include "host/base/ascii.hpp"
#include "host/cedar/transport/channel.hpp"
#include "host/classad/ad.hpp"

namespace updraft::cedar {

/// Some replies leave out the two strings that follow an ad's attributes.
enum class Types : bool { kOmitted, kIncluded };

/// `text` as a string in the long form. It must end its line if it may end in a backslash.
[[nodiscard]] std::string quoted(std::string_view text);

/// Whether an attribute is a key to something, such as a claim id.
[[nodiscard]] bool is_private(std::string_view name);

/// A line of an ad.
struct Attribute {
  /// Anything but `Name = text` is a `WireError`.
  [[nodiscard]] static Attribute parse(std::string_view line);

  std::string_view name;
  std::string_view source;
};

/// Gives `take` each line of the next ad.
template <class Take>
void for_each_line(Channel& channel, const Take& take, Types types = Types::kIncluded) {
  for (std::int64_t left = channel.get_integer(); left > 0; --left) take(channel.get_string());
  if (types == Types::kOmitted) return;
  static_cast<void>(channel.get_string());
  static_cast<void>(channel.get_string());
}

/// A small ad, as a handshake, a query or an update has one. A malformed expression in it is `error`.
class WireAd final : public classad::Ad {
 public:
  [[nodiscard]] static WireAd read(Channel& channel, Types types = Types::kIncluded);
  Channel& write(Channel& channel, Types types = Types::kIncluded) const;

  WireAd& set_expression(std::string_view name, std::string_view source);
  WireAd& set(std::string_view name, std::string_view text) { return set_expression(name, quoted(text)); }
  WireAd& set(std::string_view name, double number);
  template <std::integral Whole>
  WireAd& set(std::string_view name, Whole number) {
    if constexpr (std::same_as<Whole, bool>) return set_expression(name, number ? "true" : "false");
    return set_expression(name, std::to_string(number));
  }
  void erase(std::string_view name) { entries_.erase(base::lower(name)); }

  /// Empty if there is no such attribute.
  [[nodiscard]] std::string_view source(std::string_view name) const;
  /// Of a literal, or else empty.
  [[nodiscard]] std::string string(std::string_view name) const;
  /// Of a literal, which may be a boolean, or a negated one.
  [[nodiscard]] std::optional<double> number(std::string_view name) const;

  /// Not safe from several threads.
  [[nodiscard]] const classad::Expr* find(const classad::Name& name) const override;
  [[nodiscard]] std::vector<classad::Name> names() const override;

 private:
  struct Entry {
    std::string name;
    std::string source;
    mutable std::shared_ptr<base::Arena> arena{};
    mutable const classad::Expr* parsed = nullptr;
  };

  std::map<std::string, Entry> entries_;  // By name in lower case.
};

}  // namespace updraft::cedar
