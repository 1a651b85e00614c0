#pragma once

#include "host/cedar/messages/server.hpp"
#include "matchmaker/daemon/process/events.hpp"
#include "matchmaker/daemon/publish/ad_publisher.hpp"

namespace updraft::daemon {

/// What commands act on.
struct CommandContext {
  AccountantStore& store;
  AdPublisher& publisher;
  Events& events;
  Log& log;
};

/// The commands that `condor_userprio`, schedds and the other tools send to a negotiator, each with its level.
[[nodiscard]] cedar::Services negotiator_services(const CommandContext& context);

}  // namespace updraft::daemon
