// IDTOKENS: JSON web tokens signed with HS256, whose signature is the shared secret and never travels.
#pragma once

#include "host/cedar/security/access.hpp"
#include "host/cedar/security/credentials.hpp"
#include "host/classad/syntax/parser.hpp"

namespace updraft::cedar {

struct Token {
  std::string subject;
  std::string text;  ///< Its header and claims.
  std::string signature;
};

/// Whose tokens a server takes.
struct Issuer {
  std::string trust_domain;
  std::vector<std::string> key_names;
};

/// What a site asks of the tokens that it is shown.
struct TokenRules {
  explicit TokenRules(const config::Config& config);

  std::string trust_domain;
  std::optional<double> most_age;
  std::optional<classad::Expression> revocation;
};

/// One of ours that the issuer takes. Failing that, a new one for a minute, if we have one of its keys.
[[nodiscard]] std::optional<Token> token_for(const Issuer& issuer, const Credentials& credentials,
                                             const TokenRules& rules, std::int64_t now);

/// A token as it would be if its holder is honest, which it has yet to prove.
struct ClaimedToken {
  Token token;
  std::optional<std::set<Level>> scope;
  std::optional<std::int64_t> expires;
};

/// One that is malformed, expired, revoked or not ours is a `WireError`.
[[nodiscard]] ClaimedToken examine(std::string_view text, const Credentials& credentials, const TokenRules& rules,
                                   std::int64_t now);

}  // namespace updraft::cedar
