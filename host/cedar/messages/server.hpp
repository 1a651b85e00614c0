#pragma once

#include "host/cedar/security/security.hpp"
#include "host/cedar/security/session.hpp"
#include "host/cedar/transport/channel.hpp"

namespace updraft::cedar {

/// A command that has been authorised.
struct Call {
  Channel& channel;
  const Identity& caller;
  const Security& security;
};

struct Service {
  /// Any of these will do. The first sets the terms.
  std::vector<Level> levels;
  std::function<void(const Call&)> handle;
  /// A command without a message of its own proves nothing by naming a session, whose id travels in the clear.
  bool needs_full_handshake = false;
};

using Services = std::map<Command, Service>;

/// Takes commands from other daemons and from tools. Safe from several threads.
class Server {
 public:
  /// `inherited` are the sessions that our `condor_master` gave us. It borrows `services`.
  Server(std::shared_ptr<const Security> security, const Services& services, const std::vector<Session>& inherited);

  /// Serves one connection. A caller that is denied, like any other failure, is a `WireError`.
  void answer(Socket socket);

 private:
  class Conversation;

  std::shared_ptr<const Security> security_;
  const Services& services_;
  SessionCache sessions_;  // By id.
};

}  // namespace updraft::cedar
