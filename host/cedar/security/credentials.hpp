#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/config/config.hpp"

namespace updraft::cedar {

/// The secrets behind IDTOKENS.
struct Credentials {
  std::map<std::string, std::string> signing_keys;  ///< By name, as tokens are signed with them.
  std::vector<std::string> tokens;                  ///< Our own, in the order in which to try them.
};

/// Where they are kept.
class CredentialFiles {
 public:
  /// Anybody but root `has_own_tokens`, in their home.
  CredentialFiles(const config::Config& config, bool has_own_tokens);

  /// Like HTCondor, it passes over files that this user does not own, or that others may read.
  [[nodiscard]] Credentials read() const;

  friend bool operator==(const CredentialFiles&, const CredentialFiles&) = default;

 private:
  std::string key_folder_;
  std::string pool_key_file_;
  bool pool_key_is_password_;
  std::string token_folder_;
  std::string excluded_names_;
};

}  // namespace updraft::cedar
