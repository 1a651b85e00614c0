#pragma once

#include "kernels/backend.hpp"

namespace updraft::cli {

/// Borrows `backend`, and has the time of its kernels added to `seconds`. A cycle reads no clock, so it is timed from
/// outside.
[[nodiscard]] std::unique_ptr<kernels::Backend> timed(kernels::Backend& backend, double& seconds);

}  // namespace updraft::cli
