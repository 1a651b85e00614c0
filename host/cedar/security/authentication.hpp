// Proving who calls. Each side tries the methods that both have until one works, or throws `NotAuthenticated`.
#pragma once

#include "host/cedar/security/security.hpp"
#include "host/cedar/transport/channel.hpp"
#include "host/config/version.hpp"

namespace updraft::cedar {

struct Proved {
  Identity identity{};
  std::optional<std::int64_t> expires{};  ///< In seconds since 1970.
};

/// What a client knows of the server when it starts.
struct Counterpart {
  const Address& address;
  Issuer issuer;
  config::Version version;
};

/// Returns who the server is, which only a token shows.
[[nodiscard]] Identity authenticate_to(Channel& channel, const Counterpart& server, std::vector<Method> methods,
                                       const Security& security);

[[nodiscard]] Proved authenticate_caller(Channel& channel, std::vector<Method> methods, const Security& security);

}  // namespace updraft::cedar
