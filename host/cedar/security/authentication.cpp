#include "host/cedar/security/authentication.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "host/cedar/error.hpp"
#include "host/cedar/security/methods.hpp"

namespace updraft::cedar {
namespace {

constexpr std::int64_t kNoMethod = 0;
constexpr std::int64_t kNoWrappedKey = 0;  // ECDH supplies the key.

std::int64_t bit_of(Method method) { return static_cast<std::int64_t>(method); }

std::int64_t only_integer(Channel& channel) {
  const std::int64_t number = channel.get_integer();
  channel.finish_reading();
  return number;
}

void add_cause(std::string& causes, Method method, std::string_view cause) {
  causes += fmt::format("{}{}: {}", causes.empty() ? "" : "; ", name_of(method), cause);
}

[[noreturn]] void give_up(const std::string& causes) {
  throw NotAuthenticated("authentication failed (" +
                         (causes.empty() ? "no method in common: Updraft has FS and IDTOKENS" : causes) + ')');
}

Outcome answer_anonymously(Channel& channel) {
  only_integer(channel);
  return Proved();
}

Outcome take_anonymously(Channel& channel, const Security& security) {
  channel.put(1).send();
  return Proved{{security.user_for(Method::kAnonymous, "CONDOR_ANONYMOUS_USER"), Method::kAnonymous}};
}

}  // namespace

Identity authenticate_to(Channel& channel, const Counterpart& server, std::vector<Method> methods,
                         const Security& security) {
  std::string causes;
  const auto drop = [&](Method method, std::string_view cause) {
    if (std::erase(methods, method) > 0) add_cause(causes, method, cause);
  };
  // Another machine could only pass on the challenge of a daemon here, and so become us.
  if (!channel.socket().is_local()) drop(Method::kFileSystem, "the server is on another machine");
  const bool may_show_token = std::ranges::count(methods, Method::kToken) > 0;
  const std::optional<Token> token =
      may_show_token ? token_for(server.issuer, security.credentials(), security.token_rules, std::time(nullptr))
                     : std::nullopt;
  if (!token)
    drop(Method::kToken, "we have no token or signing key for the trust domain " + server.issuer.trust_domain);
  while (true) {
    std::int64_t mask = kNoMethod;
    for (const Method method : methods) mask |= bit_of(method);
    channel.put(mask).send();
    const auto chosen = std::ranges::find(methods, only_integer(channel), bit_of);
    if (chosen == methods.end()) give_up(causes);
    const Outcome outcome = *chosen == Method::kFileSystem ? make_folder_for(channel, server)
                            : *chosen == Method::kToken    ? show_token(channel, token.value_or(Token()))
                                                           : answer_anonymously(channel);
    if (const auto* failure = std::get_if<Failure>(&outcome)) {
      drop(*chosen, failure->cause);
      continue;
    }
    if (only_integer(channel) != kNoWrappedKey) throw WireError("the server is too old for ECDH");
    return std::get<Proved>(outcome).identity;
  }
}

Proved authenticate_caller(Channel& channel, std::vector<Method> methods, const Security& security) {
  for (std::string causes;;) {
    const std::int64_t mask = only_integer(channel);
    const auto found = std::ranges::find_if(methods, [&](Method method) { return (mask & bit_of(method)) != 0; });
    channel.put(found == methods.end() ? kNoMethod : bit_of(*found)).send();
    if (found == methods.end()) give_up(causes);
    const Method chosen = *found;
    const Outcome outcome = chosen == Method::kFileSystem ? ask_for_folder(channel, security)
                            : chosen == Method::kToken    ? ask_for_token(channel, security)
                                                          : take_anonymously(channel, security);
    if (const auto* proved = std::get_if<Proved>(&outcome)) {
      channel.put(kNoWrappedKey).send();
      return *proved;
    }
    add_cause(causes, chosen, std::get<Failure>(outcome).cause);
    std::erase(methods, chosen);
  }
}

}  // namespace updraft::cedar
