// Giving up root.
#pragma once

#include <sys/types.h>

#include <mutex>

#include "host/cedar/security/credentials.hpp"

namespace updraft::daemon {

/// Makes the state's folder, and then becomes for good the user of `CONDOR_IDS`, or else `condor`. A process that is
/// not root stays as it is.
void settle_as_condor(const config::Config& config, const std::string& state_path);

/// Reads the keys and tokens, which mostly only root may, for a daemon that is no longer root.
///
/// It is a child process that stays root and takes no input: for each byte that it gets, it sends what is in the files
/// that were named at its start. It ends with its parent.
class KeyKeeper {
 public:
  /// Call it before there are threads.
  explicit KeyKeeper(const config::Config& config);
  KeyKeeper(const KeyKeeper&) = delete;
  KeyKeeper& operator=(const KeyKeeper&) = delete;
  ~KeyKeeper();

  /// Whether a configuration has the files where they were at the start.
  [[nodiscard]] bool reads_as(const config::Config& config) const {
    return files_ == cedar::CredentialFiles(config, has_own_tokens_);
  }
  /// Safe from several threads. Throws `cedar::WireError` if the child is gone.
  [[nodiscard]] cedar::Credentials read();

 private:
  bool has_own_tokens_;
  cedar::CredentialFiles files_;
  std::mutex mutex_;
  int link_ = -1;
};

}  // namespace updraft::daemon
