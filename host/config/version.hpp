// Which release of HTCondor a pool runs.
#pragma once

#include <array>

#include "host/config/config.hpp"

namespace updraft::config {

using Version = std::array<int, 3>;

/// The first `X.Y.Z` among the words of `text`, such as `$CondorVersion: 25.0.13 2026-08-01 $`.
[[nodiscard]] std::optional<Version> version_in(std::string_view text);

/// `UPDRAFT_CONDOR_VERSION`, or else `CONDOR_VERSION`, or else the oldest that Updraft follows.
/// A value that is no version is a `base::InputError`.
[[nodiscard]] Version pool_version(const Config& config);

/// Makes the version that is installed under `RELEASE_DIR`, if any, the default of `CONDOR_VERSION`. It runs nothing.
void detect_version(Config& config);

}  // namespace updraft::config
