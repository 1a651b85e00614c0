#pragma once

#include "host/cedar/server.hpp"
#include "matchmaker/daemon/bulletin.hpp"
#include "matchmaker/daemon/events.hpp"

namespace updraft::daemon {

/// What commands act on.
struct Desk {
  AccountantStore& store;
  Bulletin& bulletin;
  Events& events;
  Log& log;
};

/// The commands that `condor_userprio`, schedds and the other tools send to a negotiator, each with its level.
[[nodiscard]] cedar::Services negotiator_services(const Desk& desk);

}  // namespace updraft::daemon
