#include "host/cedar/messages/server.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ctime>

#include "host/cedar/error.hpp"
#include "host/cedar/messages/wire_ad.hpp"
#include "host/cedar/security/authentication.hpp"

namespace updraft::cedar {
namespace {

using std::chrono::seconds;

constexpr seconds kLeaseGranted{3600};

std::int64_t command_in(const WireAd& hello, const char* attribute) {
  return classad::truncate(hello.number(attribute).value_or(-1));
}

/// What a connection gets. With AES, encryption and integrity come together, and with every authentication.
struct Protection {
  bool has_key;
  std::vector<Method> methods{};  ///< By which the caller is asked who it is, if it is.
  bool may_stay_unknown = false;
};

bool agree_on(const WireAd& hello, const char* feature, Wish ours, const Terms& terms) {
  const std::optional<bool> used = reconcile(wish_named(hello.string(feature)).value_or(Wish::kNever), ours);
  if (!used) throw WireError(fmt::format("one side requires {} and the other refuses it. {}", feature, terms.obstacle));
  return *used;
}

Protection agree_on_protection(const WireAd& hello, const Terms& terms) {
  // A caller from before HTCondor 23.10 gets a key only by authenticating.
  const bool is_new = !hello.source("AuthenticationNew").empty();
  const bool encrypts = agree_on(hello, "Encryption", terms.encryption, terms);
  const bool protects = agree_on(hello, "Integrity", terms.integrity, terms);
  const bool authenticates =
      is_new ? agree_on(hello, "AuthenticationNew", terms.own_authentication, terms)
             : agree_on(hello, "Authentication", terms.authentication, terms) || encrypts || protects;
  if (!authenticates && !encrypts && !protects) return {false};
  if (!terms.obstacle.empty()) throw WireError(terms.obstacle);
  if (base::upper(hello.string("CryptoMethods")).find("AES") == std::string::npos) {
    throw WireError("the caller does not take AES, which is all that Updraft has");
  }
  if (!authenticates) return {true};
  const bool may_stay_unknown = is_new && terms.own_authentication != Wish::kRequired &&
                                wish_named(hello.string("AuthenticationNew")) != Wish::kRequired;
  const std::vector<Method> offered = methods_in(hello.string("AuthMethods"));
  std::vector<Method> methods = terms.methods;
  std::erase_if(methods, [&](Method method) { return std::ranges::count(offered, method) == 0; });
  if (methods.empty() && !may_stay_unknown) {
    throw WireError(fmt::format("the caller authenticates by {}, and we by {}", hello.string("AuthMethods"),
                                list_of(terms.methods)));
  }
  return {true, std::move(methods), may_stay_unknown};
}

seconds agree_on_duration(const WireAd& hello, const Terms& terms) {
  const std::string wished = hello.string("SessionDuration");
  std::int32_t duration = INT32_MAX;
  std::from_chars(wished.data(), wished.data() + wished.size(), duration);
  return std::min(seconds(duration), terms.session_duration);
}

}  // namespace

class Server::Conversation {
 public:
  Conversation(Server& server, Socket socket)
      : server_(server), security_(*server.security_), channel_(std::move(socket)) {}

  void run() {
    channel_.begin_handshake();
    const std::int64_t first = channel_.get_integer();
    if (first != number_of(Command::kAuthenticate)) {
      const Service& service = find_service(first);
      channel_.end_handshake("");
      if (terms_of(service).negotiation == Wish::kRequired || !admits(service)) deny(service);
      service.handle({channel_, session_.peer, security_});
      return;
    }
    const WireAd hello = WireAd::read(channel_);
    channel_.finish_reading();
    const bool wants_only_session = command_in(hello, "Command") == first;
    const Service& service = find_service(command_in(hello, wants_only_session ? "AuthCommand" : "Command"));
    hello.string("UseSession") == "YES" ? resume(hello, service) : shake_hands(hello, service);
    if (!wants_only_session) service.handle({channel_, session_.peer, security_});
  }

 private:
  const Service& find_service(std::int64_t number) {
    command_ = number;
    const auto found =
        std::ranges::find(server_.services_, number, [](const auto& entry) { return number_of(entry.first); });
    if (found == server_.services_.end()) throw WireError(fmt::format("Updraft does not serve command {}", number));
    return found->second;
  }

  [[nodiscard]] const Terms& terms_of(const Service& service) const { return security_.terms(service.levels.front()); }

  bool admits(const Service& service) {
    return std::ranges::any_of(service.levels, [&](Level level) {
      return security_.admits(level, session_.peer, channel_.socket().far().ip);
    });
  }

  [[noreturn]] void deny(const Service& service) const {
    throw WireError(fmt::format("PERMISSION DENIED to {} for command {}, which needs the level {}", session_.peer.user,
                                command_, name_of(service.levels.front())));
  }

  void resume(const WireAd& hello, const Service& service) {
    const auto reply = [&](std::string_view verdict) {
      if (hello.number("ResumeResponse").value_or(0) == 0) return;
      WireAd()
          .set("ReturnCode", verdict)
          .set("RemoteVersion", kVersion)
          .set("Nonce", to_base64(random_bytes(33)))
          .write(channel_)
          .send();
    };
    const std::optional<Session> known = server_.sessions_.find(hello.string("Sid"));
    if (!known || (!known->peer_ip.empty() && known->peer_ip != channel_.socket().far().ip)) {
      reply("SID_NOT_FOUND");
      throw WireError("the caller names a session that we do not have, and will start anew");
    }
    session_ = *known;
    const bool is_admitted = !service.needs_full_handshake && admits(service);
    reply(is_admitted ? "AUTHORIZED" : "DENIED");
    if (!is_admitted) deny(service);
    channel_.end_handshake(session_.key);
  }

  void shake_hands(const WireAd& hello, const Service& service) {
    const Terms& terms = terms_of(service);
    const seconds duration = agree_on_duration(hello, terms);
    constexpr seconds kSlop{20};  // So that the caller gives a session up first.
    session_ = {.id = "updraft:" + to_base64(random_bytes(12), Alphabet::kForUrls),
                .peer_ip = channel_.socket().far().ip,
                .expires = Clock::now() + duration + kSlop};
    WireAd policy;
    policy.set("Enact", "YES").set("NegotiatedSession", true).set("RemoteVersion", kVersion);
    policy.set("SessionDuration", std::to_string(duration.count())).set("SessionLease", kLeaseGranted.count());
    const Protection protection = agree_on_protection(hello, terms);
    policy.set("Authentication", protection.methods.empty() ? "NO" : "YES");
    for (const char* feature : {"Encryption", "Integrity"}) policy.set(feature, protection.has_key ? "YES" : "NO");
    protection.has_key ? protect(hello, policy, protection) : policy.write(channel_).send();
    channel_.end_handshake(session_.key);

    const bool is_admitted = admits(service);
    if (is_admitted) server_.sessions_.keep(session_.id, session_);
    WireAd result;
    result.set("ReturnCode", is_admitted ? "AUTHORIZED" : "DENIED")
        .set("Sid", session_.id)
        .set("User", session_.peer.user);
    result.set("TriedAuthentication", !protection.methods.empty());
    result.set("ValidCommands", resumable_like(service)).write(channel_).send();
    if (!is_admitted) deny(service);
  }

  void protect(const WireAd& hello, WireAd& policy, const Protection& protection) {
    const KeyExchange keys;
    policy.set("CryptoMethods", "AES").set("CryptoMethodsList", "AES").set("ECDHPublicKey", keys.public_key());
    protection.methods.empty() ? policy.write(channel_).send() : authenticate(policy, protection);
    session_.key = keys.session_key_with(hello.string("ECDHPublicKey"));
    session_.peer.is_encrypted = true;
  }

  void authenticate(WireAd& policy, const Protection& protection) try {
    const auto key_names =
        base::mapped(security_.credentials().signing_keys, [](const auto& key) { return key.first; });
    policy.set("AuthMethods", name_of(protection.methods.front())).set("AuthMethodsList", list_of(protection.methods));
    policy.set("TrustDomain", security_.token_rules.trust_domain)
        .set("IssuerKeys", fmt::to_string(fmt::join(key_names, ",")));
    policy.set("AuthRequired", !protection.may_stay_unknown).write(channel_).send();

    const Proved proved = authenticate_caller(channel_, protection.methods, security_);
    session_.peer = proved.identity;
    if (proved.expires) {
      const seconds left(std::clamp<std::int64_t>(*proved.expires, 0, std::time(nullptr) + INT32_MAX) -
                         std::time(nullptr));
      session_.expires = std::min(session_.expires, Clock::now() + left);
    }
  } catch (const NotAuthenticated&) {
    if (!protection.may_stay_unknown) throw;
  }

  [[nodiscard]] std::string resumable_like(const Service& service) const {
    std::vector<std::int64_t> numbers;
    for (const auto& [command, other] : server_.services_) {
      if (other.levels == service.levels && !other.needs_full_handshake) numbers.push_back(number_of(command));
    }
    return fmt::to_string(fmt::join(numbers, ","));
  }

  Server& server_;
  const Security& security_;
  Channel channel_;
  Session session_{};
  std::int64_t command_ = 0;
};

Server::Server(std::shared_ptr<const Security> security, const Services& services,
               const std::vector<Session>& inherited)
    : security_(std::move(security)), services_(services) {
  for (const Session& session : inherited) sessions_.keep(session.id, session);
}

void Server::answer(Socket socket) { Conversation(*this, std::move(socket)).run(); }

}  // namespace updraft::cedar
