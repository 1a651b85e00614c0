// Names and addresses of machines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace updraft::cedar {

/// Empty if the name is not known.
[[nodiscard]] std::vector<std::string> addresses_of(const std::string& host);

/// Empty unless the name also leads back to the address: whoever owns an address can give it any name.
[[nodiscard]] std::string confirmed_name_of(const std::string& ip);

/// Whether a text is an address, alone or with `/BITS` or `/MASK`.
[[nodiscard]] bool is_network(std::string_view text);
[[nodiscard]] bool is_in_network(const std::string& ip, std::string_view network);

struct Interface {
  std::string name;
  std::string ip;
};

/// Those of this machine that are up, the best for others to call first: IPv4, and public before private and loopback.
[[nodiscard]] std::vector<Interface> own_interfaces();

/// With its domain, if the resolver knows one.
[[nodiscard]] std::string canonical_name_of(const std::string& host);

}  // namespace updraft::cedar
