#pragma once

#include "host/cedar/security/session.hpp"

namespace updraft::daemon {

/// What `condor_master` hands to a daemon that it starts.
struct Inheritance {
  explicit Inheritance(const config::Environment& environment);

  /// Closes the sockets that we have no use for, and keeps the keys from the commands that a configuration runs.
  /// Call it before anything is opened.
  void drop_the_rest() const;

  struct SharedPort {
    std::string name;
    int descriptor;
  };

  bool is_from_master = false;
  std::string master_address;
  std::string master_capability;  ///< A secret.
  std::optional<SharedPort> shared_port;
  std::vector<cedar::Session> sessions;
  std::optional<cedar::Session> family;  ///< The one of those that the other daemons have too.
};

}  // namespace updraft::daemon
