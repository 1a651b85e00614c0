#pragma once

#include "host/config/config.hpp"

namespace updraft::clients {

/// Sets the macros that HTCondor derives from the machine and its network knobs: `FULL_HOSTNAME`, `IP_ADDRESS` and
/// their kin. It may ask the resolver, which is why commands that only read files do without.
void add_host_facts(config::Config& config);

}  // namespace updraft::clients
