#pragma once

#include <mutex>

#include "host/cedar/security/access.hpp"
#include "host/cedar/transport/socket.hpp"

namespace updraft::cedar {

/// What a handshake has settled, kept so that later connections need none.
struct Session {
  /// The session in a claim id or a capability, `ID#[SETTINGS]SECRET`. Nothing if there is none that takes AES.
  [[nodiscard]] static std::optional<Session> embedded_in(std::string_view capability);

  std::string id;
  std::string key{};  ///< Empty for one in the clear.
  Identity peer{};
  std::string peer_ip{};  ///< If it is bound to one.
  Clock::time_point expires = Clock::time_point::max();
};

/// Holds a bounded number of sessions, each under a name. Safe from several threads.
class SessionCache {
 public:
  void keep(const std::string& name, Session session);
  [[nodiscard]] std::optional<Session> find(const std::string& name) const;
  void forget(const std::string& name);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Session> sessions_;
};

}  // namespace updraft::cedar
