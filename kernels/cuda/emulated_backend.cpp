#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/pipeline.hpp"

namespace updraft::kernels {

std::unique_ptr<Backend> make_emulated_cuda_backend() {
  constexpr std::size_t kBatchBytes = 4096;  // So that even a small test takes several batches.
  return std::make_unique<DeviceBackend>(kBatchBytes);
}

}  // namespace updraft::kernels
