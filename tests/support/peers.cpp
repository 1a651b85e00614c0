#include "tests/support/peers.hpp"

#include "tests/support/pools.hpp"

namespace updraft::testing {

config::Config pool_config(std::string_view text) {
  return config_of("NO_DNS = true\nUID_DOMAIN = pool.test\nCONDOR_HOST = 127.0.0.1\n" + std::string(text));
}

std::shared_ptr<const cedar::Security> security_of(std::string_view config, cedar::Credentials credentials) {
  base::Diagnostics warnings;
  return std::make_shared<cedar::Security>(
      pool_config(config), [kept = std::move(credentials)] { return kept; }, warnings);
}

Peer::Peer(std::shared_ptr<const cedar::Security> security, cedar::Services services,
           const std::vector<cedar::Session>& inherited)
    : services_(std::move(services)), server_(std::move(security), services_, inherited) {
  listener_->start([this](cedar::Socket socket) {
    try {
      server_.answer(std::move(socket));
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      failures_.append(error.what()).append("\n");
    }
  });
}

std::string Peer::finish() {
  listener_.reset();
  return failures_;
}

}  // namespace updraft::testing
