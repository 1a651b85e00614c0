#include "host/cedar/security/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/base/ascii.hpp"

namespace updraft::cedar {
namespace {

std::optional<Level> falls_back_on(const config::Config& config, Level level) {
  if (level >= Level::kAdvertiseStartd && level <= Level::kAdvertiseMaster) return Level::kDaemon;
  const bool is_legacy = base::lower(config.value("LEGACY_ALLOW_SEMANTICS")) == "true";
  return level == Level::kDaemon && is_legacy ? std::optional(Level::kWrite) : std::nullopt;
}

Wish read_wish(const config::Config& config, Level level, std::string_view feature) {
  const std::optional<config::Setting> setting = find_for(config, "SEC_", level, feature);
  if (!setting) return Wish::kOptional;
  if (const std::optional<Wish> wish = wish_named(setting->value)) return *wish;
  throw base::InputError({setting->where, setting->name + " must be REQUIRED, PREFERRED, OPTIONAL or NEVER"});
}

std::chrono::seconds read_duration(const config::Config& config, Level level) {
  std::int32_t seconds = 86'400;
  if (const std::optional<config::Setting> setting = find_for(config, "SEC_", level, "_SESSION_DURATION")) {
    std::from_chars(setting->value.data(), setting->value.data() + setting->value.size(), seconds);
  }
  return std::chrono::seconds(seconds);
}

}  // namespace

std::string_view name_of(Level level) {
  constexpr std::array kNames = {"READ",
                                 "WRITE",
                                 "NEGOTIATOR",
                                 "ADMINISTRATOR",
                                 "CONFIG",
                                 "DAEMON",
                                 "ADVERTISE_STARTD",
                                 "ADVERTISE_SCHEDD",
                                 "ADVERTISE_MASTER",
                                 "CLIENT"};
  return kNames[static_cast<std::size_t>(level)];
}

std::optional<Level> implied_by(Level level) {
  if (level == Level::kRead || level == Level::kClient) return std::nullopt;
  return level == Level::kAdministrator || level == Level::kDaemon ? Level::kWrite : Level::kRead;
}

std::optional<config::Setting> find_for(const config::Config& config, std::string_view prefix, Level level,
                                        std::string_view suffix, bool of_subsystem) {
  for (std::optional<Level> next = level;; next = falls_back_on(config, *next)) {
    const std::string name = fmt::format("{}{}{}", prefix, next ? name_of(*next) : "DEFAULT", suffix);
    std::optional<config::Setting> setting = of_subsystem ? config.find(name + "_NEGOTIATOR") : std::nullopt;
    if (!setting) setting = config.find(name);
    if (setting || !next) return setting;
  }
}

std::string_view name_of(Wish wish) {
  return std::array{"NEVER", "OPTIONAL", "PREFERRED", "REQUIRED"}[static_cast<std::size_t>(wish)];
}

std::optional<Wish> wish_named(std::string_view word) {
  switch (word.empty() ? 'N' : base::to_upper(word.front())) {
    case 'R':
    case 'Y':
    case 'T': return Wish::kRequired;
    case 'P': return Wish::kPreferred;
    case 'O': return Wish::kOptional;
    case 'N':
    case 'F': return Wish::kNever;
    default: return std::nullopt;
  }
}

std::optional<bool> reconcile(Wish one, Wish other) {
  if (std::min(one, other) != Wish::kNever) return std::max(one, other) >= Wish::kPreferred;
  return std::max(one, other) == Wish::kRequired ? std::nullopt : std::optional(false);
}

std::string_view name_of(Method method) {
  return method == Method::kFileSystem ? "FS" : method == Method::kToken ? "TOKEN" : "ANONYMOUS";
}

std::vector<Method> methods_in(std::string_view list) {
  std::vector<Method> methods;
  const std::string upper = base::upper(list);
  for (const std::string_view name : base::list_items(upper)) {
    if (name == "FS") methods.push_back(Method::kFileSystem);
    if (name == "ANONYMOUS") methods.push_back(Method::kAnonymous);
    if (name == "TOKEN" || name == "TOKENS" || name == "IDTOKEN" || name == "IDTOKENS")
      methods.push_back(Method::kToken);
  }
  return methods;
}

std::string list_of(const std::vector<Method>& methods) {
  std::string list;
  for (const Method method : methods) list.append(list.empty() ? "" : ",").append(name_of(method));
  return list;
}

Terms::Terms(const config::Config& config, Level level)
    : negotiation(read_wish(config, level, "_NEGOTIATION")),
      own_authentication(read_wish(config, level, "_AUTHENTICATION")),
      authentication(own_authentication),
      encryption(read_wish(config, level, "_ENCRYPTION")),
      integrity(read_wish(config, level, "_INTEGRITY")),
      methods{Method::kFileSystem, Method::kToken},
      session_duration(read_duration(config, level)) {
  if (const auto listed = find_for(config, "SEC_", level, "_AUTHENTICATION_METHODS")) {
    methods = methods_in(listed->value);
    if (methods.empty())
      obstacle = fmt::format("{} is {}, but Updraft has only FS and IDTOKENS", listed->name, listed->value);
  }
  if (const auto ciphers = find_for(config, "SEC_", level, "_CRYPTO_METHODS");
      ciphers && base::upper(ciphers->value).find("AES") == std::string::npos) {
    obstacle = fmt::format("{} is {}, but Updraft has only AES", ciphers->name, ciphers->value);
  }
  const Wish strongest = std::max({authentication, encryption, integrity});
  if ((authentication == Wish::kNever || !obstacle.empty()) && strongest != Wish::kRequired) {
    own_authentication = authentication = encryption = integrity = Wish::kNever;
  } else {
    authentication = strongest;
  }
}

bool Terms::takes(Method method) const { return std::ranges::find(methods, method) != methods.end(); }

}  // namespace updraft::cedar
