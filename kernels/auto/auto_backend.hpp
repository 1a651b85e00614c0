#pragma once

#include <functional>
#include <string>

#include "kernels/backend.hpp"

namespace updraft::kernels {

struct AutoOptions {
  /// Starts the device, or throws `DeviceError` if there is none.
  std::function<std::unique_ptr<Backend>()> start_device;
  /// Told why a device that did start is not used, or no longer.
  std::function<void(const std::string&)> warn;
  /// Problems with less `work_of` than this stay on the CPU.
  double least_work = 0;
};

/// The instructions that all of a problem's tests and keys would take over all slots.
[[nodiscard]] double work_of(const Problem& problem);

/// The work that keeps `threads` threads busy for as long as CUDA takes to start.
[[nodiscard]] double work_that_repays_a_device(std::size_t threads);

/// Takes the device for a large problem, if it answers a known batch rightly. After a device error, it warns and
/// finishes on `cpu`.
[[nodiscard]] std::unique_ptr<Backend> make_auto_backend(std::unique_ptr<Backend> cpu, AutoOptions options);

}  // namespace updraft::kernels
