#pragma once

#include "host/cedar/messages/wire_ad.hpp"
#include "matchmaker/daemon/process/site.hpp"

namespace updraft::daemon {

struct Update {
  std::string subject;  ///< A later update of one subject takes the place of an earlier one that is still waiting.
  cedar::Command command;
  cedar::WireAd ad;
};

/// Sends updates to every collector, each on a thread of its own, so that one which is down holds up nobody.
/// It tries again until it gets through. Safe from several threads.
class CollectorUpdaters {
 public:
  CollectorUpdaters(const std::shared_ptr<const Site>& site, Log& log);
  /// Tries once more to send what is waiting.
  ~CollectorUpdaters();

  void send(const std::vector<Update>& updates);

 private:
  class CollectorUpdater;
  std::vector<std::unique_ptr<CollectorUpdater>> updaters_;
};

}  // namespace updraft::daemon
