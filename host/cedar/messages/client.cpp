#include "host/cedar/messages/client.hpp"

#include <fmt/core.h>

#include "host/cedar/error.hpp"
#include "host/cedar/messages/wire_ad.hpp"
#include "host/cedar/security/authentication.hpp"

namespace updraft::cedar {
namespace {

/// Servers drop a session that has not been used for an hour.
constexpr std::chrono::seconds kLeaseAsked{3600};

Channel dial(const Address& address, Timeouts timeouts) {
  Channel channel(Socket(address, timeouts));
  if (!address.shared_port_name.empty()) {
    channel.put(Command::kSharedPortConnect).put(address.shared_port_name).put("Updraft");
    channel.put(std::chrono::ceil<std::chrono::seconds>(timeouts.each_wait).count()).put(0).send();
  }
  channel.begin_handshake();
  return channel;
}

WireAd hello_for(const Address& address, Command command) {
  WireAd hello;
  hello.set("Command", number_of(command)).set("CryptoMethods", "AES").set("RemoteVersion", kVersion);
  return hello.set("ConnectSinful", address.text).set("Subsystem", "NEGOTIATOR");
}

WireAd only_ad(Channel& channel) {
  WireAd ad = WireAd::read(channel);
  channel.finish_reading();
  return ad;
}

WireAd exchange(Channel& channel, const WireAd& hello) {
  hello.write(channel.put(Command::kAuthenticate)).send();
  return only_ad(channel);
}

/// False if the server does not know the session, after which the channel is of no use.
bool resume(Channel& channel, WireAd hello, const Session& session) {
  constexpr std::size_t kNonceBytes = 33;
  hello.set("UseSession", "YES").set("Sid", session.id).set("ResumeResponse", true);
  const std::string verdict =
      exchange(channel, hello.set("Nonce", to_base64(random_bytes(kNonceBytes)))).string("ReturnCode");
  if (verdict != "AUTHORIZED") return false;
  channel.end_handshake(session.key);
  return true;
}

/// A collector shows the capabilities in submitter ads only to a caller that it knows.
Wish wish_to_authenticate(const Terms& terms, Command command) {
  if (command != Command::kQuerySubmitters) return terms.own_authentication;
  return std::max(terms.own_authentication, std::min(terms.authentication, Wish::kPreferred));
}

WireAd& add_terms(WireAd& hello, const Terms& terms, Command command) {
  hello.set("AuthenticationNew", name_of(wish_to_authenticate(terms, command)));
  hello.set("Authentication", name_of(terms.authentication)).set("AuthMethods", list_of(terms.methods));
  hello.set("Encryption", name_of(terms.encryption)).set("Integrity", name_of(terms.integrity));
  hello.set("OutgoingNegotiation", "REQUIRED")
      .set("Enact", "NO")
      .set("NewSession", "YES")
      .set("NegotiatedSession", true);
  return hello.set("SessionDuration", std::to_string(terms.session_duration.count()))
      .set("SessionLease", kLeaseAsked.count());
}

Issuer issuer_in(const WireAd& policy) {
  const std::string keys = policy.string("IssuerKeys");
  const std::vector<std::string_view> names = base::list_items(keys);
  return {policy.string("TrustDomain"), {names.begin(), names.end()}};
}

/// Who the server is, or nothing if that step is left out or may fail.
std::optional<Identity> authenticate_if_asked(Channel& channel, const Counterpart& server, const WireAd& policy,
                                              const Security& security) {
  if (policy.string("Authentication") != "YES") return std::nullopt;
  const Terms& terms = security.terms(Level::kClient);
  std::vector<Method> methods = methods_in(policy.string("AuthMethodsList"));
  std::erase_if(methods, [&](Method method) { return !terms.takes(method); });
  try {
    return authenticate_to(channel, server, methods, security);
  } catch (const NotAuthenticated&) {
    // Before 23.10, the key comes only with authentication.
    if (policy.number("AuthRequired") != 0 || server.version < config::Version{23, 10, 0}) throw;
    return std::nullopt;
  }
}

std::string name_for(const Address& address, Command command) {
  return fmt::format("{} {}", address.text, number_of(command));
}

}  // namespace

Channel Client::start(const Address& address, Command command, Timeouts timeouts, std::string_view capability) {
  Channel channel = dial(address, timeouts);
  const auto resumes = [&](const Session& session) {
    if (resume(channel, hello_for(address, command), session)) return true;
    channel = dial(address, timeouts);
    return false;
  };
  if (const std::optional<Session> match = Session::embedded_in(capability); match && resumes(*match)) return channel;
  if (family_ && channel.socket().is_local() && !strangers_.find(address.text)) {
    if (resumes(*family_)) return channel;
    strangers_.keep(address.text, {.id = "", .expires = Clock::now() + kLeaseAsked});
  }
  const std::string name = name_for(address, command);
  if (const std::optional<Session> known = sessions_.find(name); known && resumes(*known)) return channel;
  sessions_.forget(name);
  // One in the clear would spare nothing.
  if (Session session = shake_hands(channel, address, command); !session.key.empty())
    sessions_.keep(name, std::move(session));
  return channel;
}

Session Client::shake_hands(Channel& channel, const Address& address, Command command) {
  const Terms& terms = security_->terms(Level::kClient);
  if (terms.needs_key() && !terms.obstacle.empty()) throw WireError(terms.obstacle);
  const KeyExchange keys;
  WireAd hello = hello_for(address, command);
  const WireAd policy = exchange(channel, add_terms(hello, terms, command).set("ECDHPublicKey", keys.public_key()));

  Session session{.id = "", .expires = Clock::now() + std::min(terms.session_duration, kLeaseAsked)};
  // Whatever else the policy says, a server that sends its half of a key goes on to use that key.
  const std::string their_key = policy.string("ECDHPublicKey");
  if ((!their_key.empty() || policy.string("Authentication") == "YES") &&
      !policy.string("CryptoMethods").starts_with("AES")) {
    throw WireError("the server does not take AES, which is all that Updraft has");
  }
  const config::Version version = config::version_in(policy.string("RemoteVersion")).value_or(config::Version());
  const std::optional<Identity> server =
      authenticate_if_asked(channel, {address, issuer_in(policy), version}, policy, *security_);
  if (server || !their_key.empty()) session.key = keys.session_key_with(their_key);
  if ((terms.needs_key() && session.key.empty()) || (terms.own_authentication == Wish::kRequired && !server))
    throw WireError("the server offers less protection than SEC_CLIENT_* or SEC_DEFAULT_* requires");
  session.peer = server.value_or(Identity());
  channel.end_handshake(session.key);

  const WireAd result = only_ad(channel);
  if (result.string("ReturnCode") != "AUTHORIZED") {
    throw WireError(fmt::format("it denies command {} to {}", number_of(command),
                                result.string("User").empty() ? "us" : result.string("User")));
  }
  if (!security_->access.allow(Level::kClient, session.peer, channel.socket().far().ip)) {
    throw WireError("ALLOW_CLIENT and DENY_CLIENT do not admit this server");
  }
  session.id = result.string("Sid");
  return session;
}

}  // namespace updraft::cedar
