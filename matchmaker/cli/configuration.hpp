#pragma once

#include "host/ads/reader.hpp"
#include "matchmaker/accounting/record.hpp"
#include "matchmaker/cli/options.hpp"
#include "matchmaker/policy/policy.hpp"

namespace updraft::cli {

/// A site's configuration, from `--config` or from where HTCondor would find it, and from `_CONDOR_` variables.
class Configuration {
 public:
  Configuration(const SiteOptions& options, const Console& console);

  [[nodiscard]] const config::Config& config() const { return config_; }
  /// Where it came from, for people.
  [[nodiscard]] const std::string& source() const { return source_; }

  /// Prints the warnings that every run gives.
  [[nodiscard]] policy::Policy policy() const;

 private:
  const Console& console_;
  config::Config config_;
  std::string source_;
};

/// The same with its warnings not yet printed. One that is nowhere to be found is a `base::InputError`.
[[nodiscard]] config::Config read_pool_config(const SiteOptions& options, base::Diagnostics& warnings);

/// HTCondor's records from a file, with their warnings printed.
[[nodiscard]] accounting::Records read_records(const std::string& path, const policy::Policy& policy,
                                               const Console& console, ads::Purpose purpose = ads::Purpose::kLook);

}  // namespace updraft::cli
