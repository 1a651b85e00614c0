#pragma once

#include <functional>

#include "host/config/config.hpp"
#include "kernels/backend.hpp"
#include "kernels/workers.hpp"

namespace updraft::daemon {

/// What the daemon is started with.
struct Launch {
  using Warn = std::function<void(const std::string&)>;

  /// Is called again at each reconfiguration.
  std::function<config::Config(base::Diagnostics& warnings)> read_config;
  /// `on_fallback` is told when the CPU takes over from a device.
  std::function<std::unique_ptr<kernels::Backend>(kernels::Workers& workers, Warn on_fallback)> make_backend;
  std::size_t threads = 1;
  std::uint16_t port = 0;
  bool logs_to_terminal = false;
  std::string pid_file;
};

/// Serves as the pool's negotiator until it is told to stop. Call it before there are threads: it forks, gives up root
/// and takes over the signals. What keeps it from starting is thrown, and is also in the log if that could be opened.
void serve(const Launch& launch);

}  // namespace updraft::daemon
