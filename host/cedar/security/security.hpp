#pragma once

#include <functional>

#include "host/cedar/security/tokens.hpp"
#include "host/classad/user_maps.hpp"

namespace updraft::cedar {

/// The version of HTCondor whose protocol we speak. Peers switch features on it.
inline constexpr std::string_view kVersion = "$CondorVersion: 23.10.1 2024-10-03 BuildID: Updraft $";

/// Is asked at each authentication, so that a key which has been taken away stops working at once.
using CredentialSource = std::function<Credentials()>;

/// All that a configuration says of security. It does not change, and is safe from several threads.
class Security {
 public:
  /// Throws `base::InputError` for what is malformed.
  Security(const config::Config& config, CredentialSource source, base::Diagnostics& warnings);

  [[nodiscard]] const Terms& terms(Level level) const { return terms_[static_cast<std::size_t>(level)]; }
  /// Whether a caller has a level, and has proved who it is as that level asks. A session may have been made for one
  /// that asks less.
  [[nodiscard]] bool admits(Level level, const Identity& caller, const std::string& ip) const;
  /// The user whom `CERTIFICATE_MAPFILE` makes of a name that a method has proved. By default it is the name itself.
  [[nodiscard]] std::string user_for(Method method, const std::string& name) const;

  AccessRules access;
  TokenRules token_rules;
  CredentialSource credentials;
  std::string challenge_folder;  ///< For FS.
  std::string root_is;           ///< Whom FS takes root for.

 private:
  std::vector<Terms> terms_;
  std::string uid_domain_;
  classad::UserMaps map_;
};

}  // namespace updraft::cedar
