#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

#include "host/cedar/error.hpp"
#include "host/cedar/messages/ad_stream.hpp"
#include "host/cedar/messages/server.hpp"
#include "host/cedar/messages/wire_ad.hpp"
#include "host/cedar/security/tokens.hpp"
#include "matchmaker/policy/catalogue.hpp"
#include "tests/fuzz/targets.hpp"

namespace updraft::fuzz {
namespace {

using namespace cedar;

int checked(auto result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "loopback");
  return static_cast<int>(result);
}

void unless_refused(const auto& work) try { work(); } catch (const WireError&) {
  return;
}

/// Gives `use` our end of a connection over loopback, whose other end has sent `bytes` and nothing more.
template <class Use>
void with_peer(std::string_view bytes, const Use& use) {
  static sockaddr_in address{
      .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  static const int kListener = [&] {
    const int listener = checked(::socket(AF_INET, SOCK_STREAM, 0));
    socklen_t size = sizeof(address);
    checked(::bind(listener, generic, size) | ::listen(listener, 1) | ::getsockname(listener, generic, &size));
    return listener;
  }();
  const int peer = checked(::socket(AF_INET, SOCK_STREAM, 0));
  const linger at_once{1, 0};  // Or the ports would run out.
  checked(::setsockopt(peer, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once)));
  // libFuzzer's alarm interrupts what blocks.
  checked(TEMP_FAILURE_RETRY(::connect(peer, generic, sizeof(address))));
  const int ours = checked(TEMP_FAILURE_RETRY(::accept(kListener, nullptr, nullptr)));
  checked(::send(peer, bytes.data(), bytes.size(), MSG_DONTWAIT));
  ::shutdown(peer, SHUT_WR);
  unless_refused([&] { use(Socket(ours, Timeouts{std::chrono::seconds(1)})); });
  ::close(peer);
}

void read_ads(Channel& channel) {
  const WireAd small = WireAd::read(channel);
  for (const classad::Name& name : small.names()) static_cast<void>(small.number(name.spelling()));
  channel.finish_reading();
  AdStream stream("a peer");
  stream.read(channel);
  ads::Segments segments;
  segments.push_back(stream.finish());
  const ads::AdList list(std::move(segments));
  for (const classad::Name& name : list.names()) static_cast<void>(list.ad(0).find(name));
}

config::Config open_config() {
  config::Config config = policy::default_config();
  for (const auto& [name, value] :
       std::map<std::string, std::string>{{"NO_DNS", "true"},
                                          {"TRUST_DOMAIN", "pool.test"},
                                          {"ALLOW_READ", "*"},
                                          {"SEC_DEFAULT_AUTHENTICATION_METHODS", "IDTOKENS, ANONYMOUS"},
                                          {"SEC_READ_AUTHENTICATION_METHODS", "IDTOKENS, ANONYMOUS"},
                                          {"SEC_READ_AUTHENTICATION", "OPTIONAL"},
                                          {"SEC_READ_INTEGRITY", "OPTIONAL"},
                                          {"SEC_READ_ENCRYPTION", "OPTIONAL"}}) {
    config.set({name, value, {"fuzz"}});
  }
  return config;
}

}  // namespace

void wire(std::string_view bytes) {
  static const Credentials kCredentials{{{"POOL", "a key"}}, {}};
  static const auto kSecurity = [] {
    base::Diagnostics warnings;
    return std::make_shared<const Security>(open_config(), [] { return kCredentials; }, warnings);
  }();
  static const Services kServices = {
      {Command::kGetPriority, {{Level::kRead}, [](const Call& call) { read_ads(call.channel); }}}};
  static const TokenRules kRules(open_config());
  with_peer(bytes, [](Socket socket) { Server(kSecurity, kServices, {}).answer(std::move(socket)); });
  with_peer(bytes, [](Socket socket) {
    Channel channel(std::move(socket));
    read_ads(channel);
  });
  unless_refused([&] { static_cast<void>(examine(bytes, kCredentials, kRules, 0)); });
  unless_refused([&] {
    static_cast<void>(Session::embedded_in(bytes));
    static_cast<void>(Address::parse(bytes));
  });
}

}  // namespace updraft::fuzz
