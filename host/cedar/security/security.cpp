#include "host/cedar/security/security.hpp"

#include "host/config/user_maps.hpp"
#include "host/config/version.hpp"

namespace updraft::cedar {
namespace {

/// `FS_ROOT_TO_CONDOR` came to each series in a release of its own.
bool takes_root_for_condor(const config::Config& config) {
  using config::Version;
  const Version version = pool_version(config);
  const auto within = [&](const Version& first, const Version& end) { return version >= first && version < end; };
  const bool has_knob = within({24, 0, 21}, {24, 1, 0}) || within({24, 12, 21}, {25, 0, 0}) ||
                        within({25, 0, 11}, {25, 1, 0}) || version >= Version{25, 11, 0};
  return has_knob && wish_named(config.value("FS_ROOT_TO_CONDOR", "true")) == Wish::kRequired;
}

}  // namespace

Security::Security(const config::Config& config, CredentialSource source, base::Diagnostics& warnings)
    : access(config),
      token_rules(config),
      credentials(std::move(source)),
      challenge_folder(config.value("FS_LOCAL_DIR", "/tmp")),
      root_is(takes_root_for_condor(config) ? "condor" : "root"),
      uid_domain_(config.value("UID_DOMAIN")) {
  if (const auto unknown = config.find(config::kUnknownSecurityTemplate)) {
    throw base::InputError(
        {unknown->where,
         "the template SECURITY:" + unknown->value + " is not known, so neither is what it asks of a connection",
         "write out the lines that 'condor_config_val use SECURITY:" + unknown->value + "' prints"});
  }
  for (const Level level : kLevels) terms_.emplace_back(config, level);
  if (const auto file = config.find("CERTIFICATE_MAPFILE")) config::read_map_file("users", file->value, map_, warnings);
}

bool Security::admits(Level level, const Identity& caller, const std::string& ip) const {
  const Terms& asked = terms(level);
  const Wish proof = caller.is_encrypted ? asked.own_authentication : asked.authentication;
  const bool is_proved_enough = caller.method ? asked.takes(*caller.method) : proof != Wish::kRequired;
  return (caller.is_family || is_proved_enough) && access.allow(level, caller, ip);
}

std::string Security::user_for(Method method, const std::string& name) const {
  const std::string map = "users." + std::string(method == Method::kToken ? "IDTOKENS" : name_of(method));
  const std::string user = map_.look_up(map, name).value_or(name);
  return user.find('@') != std::string::npos ? user : user + '@' + uid_domain_;
}

}  // namespace updraft::cedar
