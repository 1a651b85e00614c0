#pragma once

#include <optional>

#include "kernels/auto/device_keeper.hpp"

namespace updraft::kernels {

struct AutoOptions {
  DeviceKeeper::Options device;
  /// If set, problems with this much `work_of` go to the device at once, others never, and nothing is measured.
  std::optional<double> crossover{};
};

/// The instructions that all of a problem's tests and keys would take over all slots.
[[nodiscard]] double work_of(const Problem& problem);

/// Begins each problem on `cpu`, and goes on with the device where that is measured to be faster: see `Race`. After a
/// device error, it warns and finishes on `cpu`.
[[nodiscard]] std::unique_ptr<Backend> make_auto_backend(std::unique_ptr<Backend> cpu, AutoOptions options);

}  // namespace updraft::kernels
