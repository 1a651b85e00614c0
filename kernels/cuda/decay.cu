#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "kernels/backend.hpp"
#include "kernels/cuda/launches.hpp"
#include "kernels/decay.hpp"

namespace updraft::kernels::gpu {
namespace {

struct Decay {
  double retention;

  __device__ double operator()(double priority, double usage) const { return decayed(priority, usage, retention); }
};

}  // namespace

void launch_decay(Device& device, double* priorities, const double* usage, std::size_t count, double retention) try {
  thrust::transform(thrust::cuda::par_nosync.on(device.stream()), priorities, priorities + count, usage, priorities,
                    Decay{retention});
} catch (const std::runtime_error& error) {  // Thrust and libcu++ each have a kind of their own.
  throw DeviceError(std::string("CUDA: ") + error.what());
}

}  // namespace updraft::kernels::gpu
