#pragma once

#include "host/cedar/security/security.hpp"
#include "host/cedar/security/session.hpp"
#include "host/cedar/transport/channel.hpp"

namespace updraft::cedar {

/// Starts commands at other daemons. Safe from several threads.
class Client {
 public:
  /// `family` is the session that our `condor_master` gave to all its daemons.
  explicit Client(std::shared_ptr<const Security> security, std::optional<Session> family = std::nullopt)
      : security_(std::move(security)), family_(std::move(family)) {}

  /// A channel that is ready for the command's own messages, and has at least the protection that `SEC_CLIENT_*`
  /// asks for. A `capability` of the daemon's spares authentication. Throws `WireError`.
  [[nodiscard]] Channel start(const Address& address, Command command, Timeouts timeouts,
                              std::string_view capability = "");

 private:
  Session shake_hands(Channel& channel, const Address& address, Command command);

  std::shared_ptr<const Security> security_;
  std::optional<Session> family_;
  SessionCache sessions_;   // By address and command.
  SessionCache strangers_;  // By address, the daemons here that are not of our family.
};

}  // namespace updraft::cedar
