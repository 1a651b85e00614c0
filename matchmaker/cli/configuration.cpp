#include "matchmaker/cli/configuration.hpp"

#include "host/config/reader.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"
#include "matchmaker/cli/run.hpp"

namespace updraft::cli {

namespace {

/// Returns the root file, and whether any `_CONDOR_` variables are set.
auto read_into(config::Config& config, const SiteOptions& options, base::Diagnostics& warnings) {
  config::Reader reader(config, warnings, options.runs_commands ? config::Commands::kRun : config::Commands::kRefuse);
  const std::optional<std::string> root =
      options.config.empty() ? config::find_root(config.environment()) : options.config;
  if (root) reader.read_root(*root);
  const bool has_variables = reader.read_environment();
  reader.read_persistent();
  return std::pair(root, has_variables);
}

}  // namespace

config::Config read_pool_config(const SiteOptions& options, base::Diagnostics& warnings) {
  config::Config config = policy::default_config(options.local_name, config::process_environment());
  const auto [root, has_variables] = read_into(config, options, warnings);
  if (root || has_variables) return config;
  throw base::InputError(
      {{"updraft"}, "there is no configuration of HTCondor's on this machine", "set CONDOR_CONFIG, or give --config"});
}

Configuration::Configuration(const SiteOptions& options, const Console& console)
    : console_(console), config_(policy::default_config(options.local_name, config::process_environment())) {
  const auto [root, from_environment] =
      with_warnings(console, [&](auto& warnings) { return read_into(config_, options, warnings); });
  if (root) source_ = *root + (options.config.empty() ? " (this machine's: no --config), " : ", ");
  if (from_environment) source_ += "_CONDOR_ variables, ";
  source_ += source_.empty() ? "HTCondor's defaults (no --config)" : "and HTCondor's defaults for the rest";
}

policy::Policy Configuration::policy() const {
  return with_warnings(console_, [&](auto& warnings) { return policy::read_policy(config_, warnings); });
}

accounting::Records read_records(const std::string& path, const policy::Policy& policy, const Console& console,
                                 ads::Purpose purpose) {
  return with_warnings(console, [&](auto& warnings) {
    return accounting::read_condor_records(path, policy.factor_function(), warnings, purpose);
  });
}

}  // namespace updraft::cli
