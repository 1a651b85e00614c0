#pragma once

#include "host/cedar/transport/socket.hpp"
#include "host/config/config.hpp"
#include "matchmaker/daemon/process/log.hpp"
#include "matchmaker/policy/pace.hpp"

namespace updraft::daemon {

using Duration = cedar::Clock::duration;

/// The knobs that are about the daemon, and decide no match.
struct Settings {
  /// `config` must have the host's facts.
  explicit Settings(const config::Config& config);

  std::string name;
  Duration interval;
  policy::Pace cycle_pace;
  std::optional<policy::Pace> round_pace;  ///< Nothing if there are no quick rounds.
  Duration update_interval;                ///< Of our own ad.
  Duration startd_update_interval;         ///< How long a new collector takes to hear of every slot.
  Duration longest_hang;                   ///< After which `condor_master` ends us.
  Duration collector_timeout;
  Duration schedd_timeout;
  Duration most_per_cycle;
  Duration most_per_spin;
  Duration most_per_schedd;
  Duration most_per_submitter;
  std::size_t cycles_in_ad;
  bool advertises_accounting;
  bool rereads_before_cycle;
  std::map<std::string, std::string> own_attributes;  ///< What the site adds to our ad, as expressions.
  std::string address_file;
  std::optional<cedar::Endpoint> metrics;
};

/// The state of the negotiator that reads this configuration.
[[nodiscard]] std::string state_path(const config::Config& config);

[[nodiscard]] LogFile main_log(const config::Config& config);
[[nodiscard]] std::optional<LogFile> match_log(const config::Config& config);

/// What a pool asks for that the daemon cannot do.
[[nodiscard]] base::Diagnostics unsupported_in(const config::Config& config);

}  // namespace updraft::daemon
