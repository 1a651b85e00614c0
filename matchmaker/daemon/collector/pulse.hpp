#pragma once

#include "host/config/version.hpp"
#include "matchmaker/clients/queries.hpp"
#include "matchmaker/daemon/process/log.hpp"

namespace updraft::daemon {

/// What a collector's own ad tells. A collector gives it without a look at its slots, and so at almost no cost.
/// One that has just started has no ad of its own yet, and tells nothing.
struct Pulse {
  std::string address;
  std::optional<std::int64_t> started{};
  config::Version version{};
  std::optional<std::int64_t> last_update{};  ///< When it last took any ad, by its own clock.
  // Counts since its start.
  std::optional<std::int64_t> slot_updates{};
  std::optional<std::int64_t> new_slots{};
  std::optional<std::int64_t> submitter_updates{};

  /// Whether both are of one collector, which has not been restarted in between.
  [[nodiscard]] bool continues(const Pulse& earlier) const {
    return started && started == earlier.started && address == earlier.address;
  }
  /// False only if the count is known not to have moved.
  [[nodiscard]] bool may_have_more(std::optional<std::int64_t> Pulse::* count, const Pulse& earlier) const {
    return !continues(earlier) || !slot_updates || this->*count != earlier.*count;
  }
};

[[nodiscard]] Pulse pulse_of(const clients::AdSource& collector, Log& log);

/// Warns of a daemon whose version is older or newer than those that Updraft follows, and returns the version.
config::Version note_version(std::string_view daemon, const cedar::WireAd& ad, Log& log);

}  // namespace updraft::daemon
