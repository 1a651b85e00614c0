#include "host/cedar/transport/address.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/base/ascii.hpp"
#include "host/cedar/error.hpp"

namespace updraft::cedar {

Address Address::parse(std::string_view text) {
  Address address{std::string(text), ""};
  const auto malformed = [&] { return WireError(fmt::format("'{}' is not an address", address.text)); };
  if (std::ranges::any_of(text, [](char c) { return c <= ' ' || c > '~'; })) throw malformed();
  if (text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
  const std::string_view place = text.substr(0, text.find('?'));
  for (const std::string_view option : base::split(text.substr(place.size()), "?&;")) {
    if (option.starts_with("sock=")) address.shared_port_name = option.substr(option.find('=') + 1);
    if (option.starts_with("CCBID=")) address.is_behind_broker = true;
  }
  std::string_view host = place.substr(0, place.find(':', place.starts_with('[') ? place.find(']') : 0));
  if (host.size() < place.size()) {
    const auto [end, error] = std::from_chars(place.begin() + host.size() + 1, place.end(), address.port);
    if (error != std::errc() || end != place.end()) throw malformed();
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_of("<>[]") != std::string_view::npos) throw malformed();
  address.host = host;
  return address;
}

std::string Address::advertised() const {
  const std::string bracketed = host.find(':') == std::string::npos ? host : '[' + host + ']';
  std::string dashed = bracketed;
  std::ranges::replace(dashed, ':', '-');
  return fmt::format("<{0}:{1}?addrs={2}-{1}&noUDP{3}{4}>", bracketed, port, dashed,
                     shared_port_name.empty() ? "" : "&sock=", shared_port_name);
}

}  // namespace updraft::cedar
