#pragma once

#include "matchmaker/daemon/process/site.hpp"
#include "tests/support/peers.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {

/// A daemon's site with this configuration, and with no keys or tokens.
inline std::shared_ptr<const daemon::Site> site_of(std::string_view config) {
  base::Diagnostics warnings;
  return std::make_shared<daemon::Site>(
      pool_config(config), [] { return cedar::Credentials(); }, std::nullopt, warnings);
}

}  // namespace updraft::testing
