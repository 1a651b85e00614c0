#include "tests/support/backends.hpp"

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace updraft::testing {

void OnEachBackend::SetUp() {
  try {
    if (GetParam() == "cpu") backend_ = kernels::make_cpu_backend(workers_);
    if (GetParam() == "cuda") backend_ = kernels::make_cuda_backend();
#ifdef UPDRAFT_HAS_CUDA
    if (GetParam() == "cuda_emulated") backend_ = kernels::make_emulated_cuda_backend();
#endif
  } catch (const kernels::DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
  if (!backend_) GTEST_SKIP() << "this build has no Thrust";
}

}  // namespace updraft::testing
