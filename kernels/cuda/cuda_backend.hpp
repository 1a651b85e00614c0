#pragma once

#include "kernels/backend.hpp"

namespace updraft::kernels {

/// Starts CUDA. Throws `DeviceError` without a usable GPU, or if the build has no CUDA.
[[nodiscard]] std::unique_ptr<Backend> make_cuda_backend();

/// The same pipeline with Thrust's host system in the place of a GPU. It tests logic, and only tests link it.
[[nodiscard]] std::unique_ptr<Backend> make_emulated_cuda_backend();

}  // namespace updraft::kernels
