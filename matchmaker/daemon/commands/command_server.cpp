#include "matchmaker/daemon/commands/command_server.hpp"

#include "host/ads/reader.hpp"
#include "matchmaker/daemon/collector/claim_ids.hpp"

namespace updraft::daemon {
namespace {

std::string own_ip(const Site& site) {
  const std::string ip = site.config.value("IP_ADDRESS");
  if (ip.empty())
    throw base::InputError(
        base::Diagnostic{{"updraft"}, "NETWORK_INTERFACE names no interface of this machine that is up"});
  return ip;
}

cedar::Endpoint place_to_listen(const Site& site, std::uint16_t port) {
  const std::string ip = own_ip(site);
  if (!policy::Knobs(site.config).boolean("BIND_ALL_INTERFACES")) return {ip, port};
  return {ip.find(':') == std::string::npos ? "0.0.0.0" : "::", port};
}

/// The master starts the shared port first, and waits until that has written its ad.
cedar::Address shared_port_address(const Site& site) {
  base::Diagnostics ignored;
  base::InputFile file(site.config.value("SHARED_PORT_DAEMON_AD_FILE"));
  const ads::AdList ads(ads::read_ads(file, ignored));
  return cedar::Address::parse(ads.empty() ? "" : literal_in(ads.ad(0), "MyAddress"));
}

}  // namespace

CommandServer::CommandServer(const Site& site, const Inheritance& inheritance, std::uint16_t port,
                             const CommandContext& context, Metrics& metrics)
    : inheritance_(inheritance), log_(context.log), metrics_(metrics), services_(negotiator_services(context)) {
  cedar::Address address;
  if (inheritance.shared_port && port == 0) {
    listener_ = std::make_unique<cedar::Listener>(cedar::Listener::SharedPort{inheritance.shared_port->descriptor});
    address = shared_port_address(site);
    address.shared_port_name = inheritance.shared_port->name;
  } else {
    listener_ = std::make_unique<cedar::Listener>(place_to_listen(site, port));
    address = {"", own_ip(site), listener_->port()};
  }
  address_ = address.advertised();
}

void CommandServer::set_site(const Site& site) {
  const std::scoped_lock lock(mutex_);
  server_ = std::make_shared<cedar::Server>(site.security, services_, inheritance_.sessions);
}

void CommandServer::open() {
  listener_->start([this](cedar::Socket socket) { answer(std::move(socket)); });
}

void CommandServer::answer(cedar::Socket socket) {
  const std::string ip = socket.far().ip;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<cedar::Server> server = server_;
  lock.unlock();
  try {
    server->answer(std::move(socket));
  } catch (const std::exception& error) {
    log_.say("A call from {} ends: {}", ip, error.what());
    metrics_.count(Metrics::Counter::kRefusedCalls);
  }
}

}  // namespace updraft::daemon
