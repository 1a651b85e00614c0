#include "host/cedar/transport/hosts.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <memory>
#include <optional>

namespace updraft::cedar {
namespace {

using Found = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Found look_up(const std::string& host, int flags) {
  addrinfo hints{};
  hints.ai_flags = flags;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  return {::getaddrinfo(host.c_str(), nullptr, &hints, &found) == 0 ? found : nullptr, ::freeaddrinfo};
}

std::string text_of(const sockaddr* address, int flags) {
  std::array<char, NI_MAXHOST> text{};
  const socklen_t size = address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  return ::getnameinfo(address, size, text.data(), text.size(), nullptr, 0, flags) == 0 ? text.data() : "";
}

/// 4 or 16 bytes, or none if it is no address.
std::vector<unsigned char> address_bytes(std::string_view ip) {
  if (ip.starts_with('[') && ip.ends_with(']')) ip = ip.substr(1, ip.size() - 2);
  const bool is_v6 = ip.find(':') != std::string_view::npos;
  std::vector<unsigned char> bytes(is_v6 ? sizeof(in6_addr) : sizeof(in_addr));
  if (::inet_pton(is_v6 ? AF_INET6 : AF_INET, std::string(ip).c_str(), bytes.data()) != 1) bytes.clear();
  return bytes;
}

struct Network {
  std::vector<unsigned char> base;
  std::size_t bits;
};

std::optional<Network> network_of(std::string_view text) {
  const std::size_t slash = text.find('/');
  Network network{address_bytes(text.substr(0, slash)), 0};
  if (network.base.empty()) return std::nullopt;
  const std::string_view mask = slash == std::string_view::npos ? "128" : text.substr(slash + 1);
  if (const std::vector<unsigned char> bytes = address_bytes(mask); !bytes.empty()) {
    for (const unsigned char byte : bytes) network.bits += static_cast<std::size_t>(std::popcount(byte));
  } else if (mask.empty() || std::from_chars(mask.begin(), mask.end(), network.bits).ptr != mask.end()) {
    return std::nullopt;
  }
  network.bits = std::min(network.bits, 8 * network.base.size());
  return network;
}

/// Lower is better.
int remoteness_of(const Interface& interface) {
  const auto is_in = [&](std::initializer_list<std::string_view> networks) {
    return std::ranges::any_of(networks,
                               [&](std::string_view network) { return is_in_network(interface.ip, network); });
  };
  const int version = interface.ip.find(':') == std::string::npos ? 0 : 2;
  if (is_in({"127.0.0.0/8", "::1"})) return 4 + version;
  return version + (is_in({"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "fc00::/7"}) ? 1 : 0);
}

}  // namespace

std::vector<std::string> addresses_of(const std::string& host) {
  std::vector<std::string> addresses;
  const Found found = look_up(host, 0);
  for (const addrinfo* entry = found.get(); entry != nullptr; entry = entry->ai_next) {
    addresses.push_back(text_of(entry->ai_addr, NI_NUMERICHOST));
  }
  return addresses;
}

std::string confirmed_name_of(const std::string& ip) {
  const Found found = look_up(ip, AI_NUMERICHOST);
  const std::string name = found ? text_of(found->ai_addr, NI_NAMEREQD) : "";
  return !name.empty() && std::ranges::count(addresses_of(name), ip) > 0 ? name : "";
}

bool is_network(std::string_view text) { return network_of(text).has_value(); }

bool is_in_network(const std::string& ip, std::string_view network) {
  const std::optional<Network> wanted = network_of(network);
  const std::vector<unsigned char> bytes = address_bytes(ip);
  if (!wanted || bytes.size() != wanted->base.size()) return false;
  for (std::size_t bit = 0; bit < wanted->bits; ++bit) {
    if (((bytes[bit / 8] ^ wanted->base[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::vector<Interface> own_interfaces() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {};
  std::vector<Interface> interfaces;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if ((family != AF_INET && family != AF_INET6) || (entry->ifa_flags & IFF_UP) == 0) continue;
    const std::string ip = text_of(entry->ifa_addr, NI_NUMERICHOST);
    if (is_network(ip)) interfaces.push_back({entry->ifa_name, ip});  // One that is only for its link is not.
  }
  ::freeifaddrs(first);
  std::ranges::stable_sort(interfaces, {}, remoteness_of);
  return interfaces;
}

std::string canonical_name_of(const std::string& host) {
  const Found found = look_up(host, AI_CANONNAME);
  return found && found->ai_canonname != nullptr ? found->ai_canonname : host;
}

}  // namespace updraft::cedar
