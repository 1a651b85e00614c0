// Daemons on loopback, for tests of the wire.
#pragma once

#include <mutex>

#include "host/cedar/messages/client.hpp"
#include "host/cedar/messages/server.hpp"
#include "host/cedar/transport/listener.hpp"

namespace updraft::testing {

inline constexpr cedar::Timeouts kTimeouts{std::chrono::seconds(10)};

/// In the domain pool.test, without a resolver.
[[nodiscard]] config::Config pool_config(std::string_view text);
[[nodiscard]] std::shared_ptr<const cedar::Security> security_of(std::string_view config,
                                                                 cedar::Credentials credentials = {});

class Peer {
 public:
  Peer(std::shared_ptr<const cedar::Security> security, cedar::Services services,
       const std::vector<cedar::Session>& inherited = {});

  [[nodiscard]] cedar::Address address() const { return cedar::Address::parse(text_); }
  /// Waits for the calls in progress, takes no more, and tells why any have failed.
  [[nodiscard]] std::string finish();

 private:
  cedar::Services services_;
  cedar::Server server_;
  std::mutex mutex_;
  std::string failures_;
  std::unique_ptr<cedar::Listener> listener_ = std::make_unique<cedar::Listener>(cedar::Endpoint{"127.0.0.1", 0});
  std::string text_ = "127.0.0.1:" + std::to_string(listener_->port());
};

}  // namespace updraft::testing
