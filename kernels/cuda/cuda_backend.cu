#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/pipeline.hpp"

namespace updraft::kernels {

std::unique_ptr<Backend> make_cuda_backend() {
  constexpr std::size_t kBatchBytes = std::size_t{512} << 20U;
  return std::make_unique<DeviceBackend>(kBatchBytes);
}

}  // namespace updraft::kernels
