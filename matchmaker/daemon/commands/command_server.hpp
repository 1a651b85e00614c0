#pragma once

#include "host/cedar/transport/listener.hpp"
#include "matchmaker/daemon/commands/services.hpp"
#include "matchmaker/daemon/process/inheritance.hpp"
#include "matchmaker/daemon/publish/metrics.hpp"

namespace updraft::daemon {

/// Where commands come in: behind the shared port if `condor_master` has made us a place there, or else on a port of
/// our own. It borrows all that it is given.
class CommandServer {
 public:
  CommandServer(const Site& site, const Inheritance& inheritance, std::uint16_t port, const CommandContext& context,
                Metrics& metrics);

  /// Ends all sessions but the inherited ones, so that a caller who has lost a right loses it now.
  void set_site(const Site& site);
  /// Call it after the first `set_site`.
  void open();

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  void answer(cedar::Socket socket);

  const Inheritance& inheritance_;
  Log& log_;
  Metrics& metrics_;
  cedar::Services services_;
  std::string address_;
  std::mutex mutex_;
  std::shared_ptr<cedar::Server> server_;
  std::unique_ptr<cedar::Listener> listener_;
};

}  // namespace updraft::daemon
