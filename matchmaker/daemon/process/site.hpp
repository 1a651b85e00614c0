#pragma once

#include "host/cedar/messages/client.hpp"
#include "matchmaker/daemon/process/settings.hpp"
#include "matchmaker/policy/policy.hpp"

namespace updraft::daemon {

/// All that follows from one reading of the configuration. Threads that are at work keep theirs through a
/// reconfiguration.
struct Site {
  /// `read` must have the host's facts. Throws `base::InputError`.
  Site(config::Config read, cedar::CredentialSource credentials, const std::optional<cedar::Session>& family,
       base::Diagnostics& warnings);

  config::Config config;
  Settings settings;
  policy::Policy policy;
  std::vector<cedar::Address> collectors;
  std::shared_ptr<const cedar::Security> security;
  mutable cedar::Client client;
};

}  // namespace updraft::daemon
