#include "matchmaker/daemon/process/site.hpp"

#include <algorithm>

#include "matchmaker/clients/queries.hpp"

namespace updraft::daemon {

Site::Site(config::Config read, cedar::CredentialSource credentials, const std::optional<cedar::Session>& family,
           base::Diagnostics& warnings)
    : config(std::move(read)),
      settings(config),
      policy(policy::read_policy(config, warnings)),
      collectors(clients::collector_addresses(
          config.find("COLLECTOR_HOST").value_or(config::Setting{"COLLECTOR_HOST", "", {"updraft"}}), config)),
      security(std::make_shared<cedar::Security>(config, std::move(credentials), warnings)),
      client(security, family) {
  std::ranges::move(unsupported_in(config), std::back_inserter(warnings));
  std::set<std::string> obstacles;
  for (const cedar::Level level : cedar::kLevels) obstacles.insert(security->terms(level).obstacle);
  obstacles.erase("");
  for (const std::string& obstacle : obstacles) {
    warnings.push_back(
        {{"updraft"}, obstacle + ", so only the sessions of condor_master and of matches can be used there"});
  }
}

}  // namespace updraft::daemon
