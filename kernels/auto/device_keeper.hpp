#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <string>

#include "kernels/backend.hpp"

namespace updraft::kernels {

/// Starts a device while the CPU works on, and starts it again some time after a fault. One caller at a time.
class DeviceKeeper {
 public:
  struct Options {
    /// Throws `NoDriver`, which is no cause for a warning, or another `DeviceError`.
    std::function<std::unique_ptr<Backend>()> start;
    /// Told why the device is not used, or no longer. It is called on the caller's thread.
    std::function<void(const std::string&)> warn;
    std::function<Duration()> clock = [] { return std::chrono::steady_clock::now().time_since_epoch(); };
  };

  static constexpr Duration kFirstPause = std::chrono::minutes(1);
  static constexpr Duration kLongestPause = std::chrono::hours(1);

  explicit DeviceKeeper(Options options) : options_(std::move(options)) {}

  [[nodiscard]] Duration now() const { return options_.clock(); }

  /// Returns at once. It does nothing if the device is there, is starting, or has failed a short time ago.
  void start();
  /// Null unless the device has started and has answered a known batch rightly.
  [[nodiscard]] std::shared_ptr<Backend> if_ready();
  /// The same, after waiting for a start that is under way.
  [[nodiscard]] std::shared_ptr<Backend> wait();

  /// Warns, and lets go of the device.
  void give_up(const DeviceError& error);

 private:
  Options options_;
  std::future<std::unique_ptr<Backend>> starting_;
  std::shared_ptr<Backend> device_;
  Duration next_try_ = -Duration::max();
  Duration pause_{};
};

}  // namespace updraft::kernels
