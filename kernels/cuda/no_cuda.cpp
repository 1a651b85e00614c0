#include "kernels/cuda/cuda_backend.hpp"

namespace updraft::kernels {

std::unique_ptr<Backend> make_cuda_backend() {
  throw NoDriver("this build is CPU-only, because nvcc was not found when it was configured");
}

}  // namespace updraft::kernels
