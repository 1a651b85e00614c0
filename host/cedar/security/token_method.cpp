#include <ctime>

#include "host/cedar/error.hpp"
#include "host/cedar/security/methods.hpp"

namespace updraft::cedar {
namespace {

constexpr std::int64_t kFine = 0;
constexpr std::int64_t kTokenFailed = -1;
constexpr std::size_t kNonceBytes = 256;
constexpr std::string_view kServerName = "condor@password";

/// A constant of the protocol, in base64.
constexpr std::string_view kSeed =
    "PkpQIEfV9OXcfGm7UhDLthZ63YCE992e860synHSg90RSk+7ex7pCt+oYsRDBN5Uc6MXL3NcLLtud1tdQNOfrOhz"
    "GCUj+SUrYjvg1LFno6gEDKz+6e49oCwKu/TZ2LEfiQBMlDkjzl2VCLs/BLxmo/ogoTpBbF5vTg0xh9Rfx4M1xeSF"
    "2yxaNxeXDMJue2udGWW0emffd6MfIvCKbAulcJeiGpynxgQk9yc5q1y5FaQYW9EJgo415CEIq4UcCKPf/eDjsG89"
    "OTjNrW3275pvbcLLdPAihRLrej1oIwEGhLAVwSrDAUxPn5OOOE2tHjvXRf+MFB/XC0ZbqK9dG5i0sQ==";

/// What both sides work out from a token and their two nonces.
struct Exchange {
  Token token{};
  std::string server_name{};
  std::string client_nonce{};
  std::string server_nonce{};

  [[nodiscard]] std::string server_proof() const {
    return proof_of(token.subject + ' ' + server_name + '\0' + client_nonce + server_nonce);
  }
  [[nodiscard]] std::string client_proof() const { return proof_of(token.subject + '\0' + server_nonce); }
  [[nodiscard]] std::string proof_of(const std::string& text) const {
    return hmac("SHA1", derive_key(token.signature, from_base64(kSeed) + token.text, "master ka"), text);
  }
};

Channel& put_name(Channel& channel, std::string_view name) { return channel.put(std::ssize(name)).put(name); }

std::string get_name(Channel& channel) {
  static_cast<void>(channel.get_integer());
  return std::string(channel.get_string());
}

/// Reads the client's first message. Returns why it will not do, or else nothing.
std::string read_opening(Channel& channel, const Security& security, Exchange& exchange, Proved& proved) {
  const bool has_token = channel.get_integer() == kFine;
  const std::string name = get_name(channel);
  const std::string text(channel.get_string());
  exchange.client_nonce = channel.get_blob();
  channel.finish_reading();
  if (!has_token) return "the caller has no token";
  try {
    ClaimedToken claimed = examine(text, security.credentials(), security.token_rules, std::time(nullptr));
    exchange.token = std::move(claimed.token);
    proved = {{security.user_for(Method::kToken, exchange.token.subject), Method::kToken, claimed.scope},
              claimed.expires};
  } catch (const WireError& error) {
    return error.what();
  }
  return name == exchange.token.subject && exchange.client_nonce.size() == kNonceBytes ? "" : "the token is malformed";
}

}  // namespace

Outcome show_token(Channel& channel, const Token& token) {
  Exchange exchange{token, "", random_bytes(kNonceBytes)};
  put_name(channel.put(kFine), token.subject).put(token.text).put_blob(exchange.client_nonce).send();

  const bool is_taken = channel.get_integer() == kFine;
  get_name(channel);
  exchange.server_name = get_name(channel);
  static_cast<void>(channel.get_blob());
  exchange.server_nonce = channel.get_blob();
  const bool is_genuine = same_secret(channel.get_blob(), exchange.server_proof()) && is_taken;
  channel.finish_reading();

  if (!is_genuine) {
    put_name(channel.put(kTokenFailed), "").put_blob("").put_blob("").send();
    return Failure{is_taken ? "the server has another key than the one that signed our token"
                            : "the server refuses our token"};
  }
  put_name(channel.put(kFine), token.subject).put_blob(exchange.server_nonce).put_blob(exchange.client_proof()).send();
  return Proved{{exchange.server_name, Method::kToken}};
}

Outcome ask_for_token(Channel& channel, const Security& security) {
  Exchange exchange{{}, std::string(kServerName), "", random_bytes(kNonceBytes)};
  Proved proved;
  const std::string fault = read_opening(channel, security, exchange, proved);
  if (fault.empty()) {
    put_name(put_name(channel.put(kFine), exchange.token.subject), kServerName);
    channel.put_blob(exchange.client_nonce).put_blob(exchange.server_nonce).put_blob(exchange.server_proof()).send();
  } else {
    put_name(put_name(channel.put(kTokenFailed), ""), "").put_blob("").put_blob("").put_blob("").send();
  }

  const bool goes_on = channel.get_integer() == kFine;
  get_name(channel);
  static_cast<void>(channel.get_blob());
  const std::string proof = channel.get_blob();
  channel.finish_reading();
  if (!fault.empty()) return Failure{fault};
  if (!goes_on || !same_secret(proof, exchange.client_proof())) return Failure{"the token's signature is not ours"};
  return proved;
}

}  // namespace updraft::cedar
