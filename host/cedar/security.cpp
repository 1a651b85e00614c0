#include "host/cedar/security.hpp"

#include "host/config/user_maps.hpp"

namespace updraft::cedar {

Security::Security(const config::Config& config, CredentialSource source, std::vector<text::Diagnostic>& warnings)
    : access(config),
      token_rules(config),
      credentials(std::move(source)),
      challenge_folder(config.value("FS_LOCAL_DIR", "/tmp")),
      uid_domain_(config.value("UID_DOMAIN")) {
  if (const auto unknown = config.find(config::kUnknownSecurityTemplate)) {
    throw text::InputError(
        {unknown->where,
         "the template SECURITY:" + unknown->value + " is not known, so neither is what it asks of a connection",
         "write out the lines that 'condor_config_val use SECURITY:" + unknown->value + "' prints"});
  }
  for (const Level level : kLevels) terms_.emplace_back(config, level);
  if (const auto file = config.find("CERTIFICATE_MAPFILE")) config::read_map_file("users", file->value, map_, warnings);
}

bool Security::admits(Level level, const Identity& caller, const std::string& ip) const {
  const bool is_proved_enough = caller.method ? terms(level).takes(*caller.method) : !terms(level).needs_key();
  return (caller.is_family || is_proved_enough) && access.allow(level, caller, ip);
}

std::string Security::user_for(Method method, const std::string& name) const {
  const std::string map = "users." + std::string(method == Method::kToken ? "IDTOKENS" : name_of(method));
  const std::string user = map_.look_up(map, name).value_or(name);
  return user.find('@') != std::string::npos ? user : user + '@' + uid_domain_;
}

}  // namespace updraft::cedar
