#include "host/cedar/security/tokens.hpp"

#include <algorithm>
#include <boost/json.hpp>

#include "host/base/ascii.hpp"
#include "host/cedar/error.hpp"
#include "host/cedar/security/crypto.hpp"
#include "host/classad/evaluator.hpp"

namespace updraft::cedar {
namespace {

using classad::Value;
namespace json = boost::json;

/// Throws `WireError` for what is malformed.
struct Decoded {
  explicit Decoded(std::string_view text) {
    constexpr std::size_t kMostBytes = 16'384;
    const std::vector<std::string_view> parts = base::split(text, ".");
    if (parts.size() != 2 || text.size() > kMostBytes) throw WireError("the token is malformed");
    try {
      key_name = json::parse(from_base64(parts[0])).at("kid").as_string();
      claims = json::parse(from_base64(parts[1])).as_object();
      subject = claims.at("sub").as_string();
      issuer = claims.at("iss").as_string();
      if (claims.contains("scope")) scope = claims.at("scope").as_string();
      if (claims.contains("exp")) expires = claims.at("exp").to_number<double>();
      if (claims.contains("iat")) issued = claims.at("iat").to_number<double>();
    } catch (const std::exception&) {
      throw WireError("the token is malformed");
    }
  }

  std::string key_name;
  json::object claims;
  std::string scope;
  std::optional<double> expires;
  std::optional<double> issued;
  std::string subject;
  std::string issuer;
};

std::string signature_of(std::string_view text, const std::string& signing_key) {
  return hmac("SHA256", derive_key(signing_key, "htcondor", "master jwt"), text);
}

std::optional<Token> if_usable(const std::string& line, const Issuer& issuer, std::int64_t now) try {
  const std::size_t dot = line.rfind('.');
  const Decoded token(line.substr(0, dot));
  const bool fits = (issuer.trust_domain.empty() || token.issuer == issuer.trust_domain) &&
                    (issuer.key_names.empty() || std::ranges::count(issuer.key_names, token.key_name) > 0) &&
                    token.expires.value_or(HUGE_VAL) >= static_cast<double>(now);
  return fits ? std::optional(Token{token.subject, line.substr(0, dot), from_base64(line.substr(dot + 1))})
              : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

Token minted(const std::string& key_name, const std::string& signing_key, const std::string& issuer, std::int64_t now) {
  constexpr std::int64_t kLifetime = 60;
  const auto encoded = [](const json::object& part) { return to_base64(json::serialize(part), Alphabet::kForUrls); };
  const std::string subject = "condor@password";
  const std::string id = to_hex(random_bytes(16));  // Servers from 25.6.1 on refuse a token without one.
  const std::string text =
      encoded({{"alg", "HS256"}, {"kid", key_name}}) + '.' +
      encoded({{"sub", subject}, {"iss", issuer}, {"iat", now}, {"exp", now + kLifetime}, {"jti", id}});
  return {subject, text, signature_of(text, signing_key)};
}

/// Anything but false revokes.
bool is_revoked(const json::object& claims, const classad::Expression& revocation, std::int64_t now) {
  classad::AmendedAd ad;
  for (const json::key_value_pair& entry : claims) {
    const std::string_view name = entry.key();
    const json::value& claim = entry.value();
    if (claim.is_string()) ad.set(name, Value::string(claim.get_string()));
    if (claim.is_bool()) ad.set(name, Value::boolean(claim.get_bool()));
    if (claim.is_int64()) ad.set(name, Value::integer(claim.get_int64()));
    if (claim.is_double() || claim.is_uint64()) ad.set(name, Value::real(claim.to_number<double>()));
  }
  return classad::Evaluator(classad::Epoch{now}).evaluate(revocation.tree(), ad, classad::Ad()).truth() != false;
}

std::optional<std::set<Level>> scope_of(const std::string& listed) {
  constexpr std::string_view kPrefix = "condor:/";
  std::optional<std::set<Level>> scope;
  for (const std::string_view item : base::list_items(listed)) {
    if (!item.starts_with(kPrefix)) continue;
    std::set<Level>& levels = scope ? *scope : scope.emplace();
    for (const Level named : kLevels) {
      if (!base::equal_ignoring_case(item.substr(kPrefix.size()), name_of(named))) continue;
      for (std::optional<Level> level = named; level; level = implied_by(*level)) levels.insert(*level);
    }
  }
  return scope;
}

}  // namespace

TokenRules::TokenRules(const config::Config& config) : trust_domain(config.value("TRUST_DOMAIN")) {
  if (const auto age = config.find("SEC_TOKEN_MAX_AGE")) {
    const classad::Expression number(age->value, age->name, age->where);
    const Value value = classad::Evaluator(classad::Epoch{0}).evaluate(number.tree(), classad::Ad(), classad::Ad());
    if (!value.is_number()) throw base::InputError({age->where, age->name + " must be a number"});
    if (value.as_real() > 0) most_age = value.as_real();
  }
  if (const auto knob = config.find("SEC_TOKEN_REVOCATION_EXPR"))
    revocation.emplace(knob->value, knob->name, knob->where);
}

std::optional<Token> token_for(const Issuer& issuer, const Credentials& credentials, const TokenRules& rules,
                               std::int64_t now) {
  for (const std::string& line : credentials.tokens) {
    if (std::optional<Token> token = if_usable(line, issuer, now)) return token;
  }
  if (issuer.trust_domain != rules.trust_domain) return std::nullopt;
  for (const std::string& name : issuer.key_names) {
    const auto key = credentials.signing_keys.find(name);
    if (key != credentials.signing_keys.end()) return minted(name, key->second, rules.trust_domain, now);
  }
  return std::nullopt;
}

ClaimedToken examine(std::string_view text, const Credentials& credentials, const TokenRules& rules, std::int64_t now) {
  const Decoded token(text);
  const auto time = static_cast<double>(now);
  const auto key = credentials.signing_keys.find(token.key_name);
  if (key == credentials.signing_keys.end()) throw WireError("the token is signed with a key that we do not have");
  if (token.expires.value_or(HUGE_VAL) < time) throw WireError("the token has expired");
  if (time - token.issued.value_or(time) > rules.most_age.value_or(HUGE_VAL)) {
    throw WireError("the token is older than SEC_TOKEN_MAX_AGE");
  }
  if (rules.revocation && is_revoked(token.claims, *rules.revocation, now)) throw WireError("the token is revoked");
  return {{token.subject, std::string(text), signature_of(text, key->second)},
          scope_of(token.scope),
          token.expires ? std::optional(classad::truncate(*token.expires)) : std::nullopt};
}

}  // namespace updraft::cedar
