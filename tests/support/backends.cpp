#include "tests/support/backends.hpp"

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace updraft::testing {

void OnEachBackend::SetUp() {
  try {
    backend_ = GetParam() == "cpu" ? kernels::make_cpu_backend(workers_) : kernels::make_cuda_backend();
  } catch (const kernels::DeviceError& error) {
    ASSERT_NE(GetParam(), "ptx") << error.what();
    GTEST_SKIP() << error.what();
  }
}

}  // namespace updraft::testing
