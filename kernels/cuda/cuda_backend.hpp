#pragma once

#include "kernels/backend.hpp"

namespace updraft::kernels {

/// Starts CUDA. Throws `NoDriver` if this machine has no driver or this build no CUDA, and `DeviceError` with the
/// cause if the GPU does not start.
[[nodiscard]] std::unique_ptr<Backend> make_cuda_backend();

}  // namespace updraft::kernels
