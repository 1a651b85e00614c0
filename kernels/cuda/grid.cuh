// How rows and tiles are dealt to warps.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>

#include "kernels/backend.hpp"
#include "kernels/cuda/interpreter.cuh"

namespace updraft::kernels::gpu {

inline constexpr std::uint32_t kMostBlockWarps = 4;
inline constexpr std::uint32_t kMostBlockThreads = kMostBlockWarps * kLanes;

/// A warp takes one stretch of one row. A block's warps take the same stretch of neighbouring rows, so that they find
/// each other's columns in the cache.
struct Grid {
  std::uint32_t rows;
  std::uint32_t stretches;
  std::uint32_t warp_doubles;  ///< Of shared memory.

  /// The shuffle tells the compiler that all lanes have the same, and so take the same branches.
  __device__ static std::uint32_t row() {
    return __shfl_sync(kAllLanes, (blockIdx.x * blockDim.x + threadIdx.x) / kLanes, 0);
  }
  /// This warp's share of so many tiles.
  __device__ Range stretch(std::uint32_t tiles) const {
    const std::uint32_t first = blockIdx.y * tiles / stretches;
    return {first, (blockIdx.y + 1) * tiles / stretches - first};
  }
  __device__ double* warp_memory() const {
    extern __shared__ double2 block_memory[];
    return reinterpret_cast<double*>(block_memory) + threadIdx.x / kLanes * warp_doubles;
  }
};

/// Cuts the rows into as many stretches as it takes to fill the device, and at most `most`.
inline std::uint32_t stretches_for(const Device& device, std::uint32_t rows, std::uint32_t most) {
  constexpr std::size_t kWarpsToFillOne = 24;
  return static_cast<std::uint32_t>(
      std::clamp<std::size_t>(device.multiprocessors() * kWarpsToFillOne / rows, 1, most));
}

template <class... Parameters, class... Arguments>
void launch(Device& device, void (*kernel)(Grid, Parameters...), const Grid& grid, const Arguments&... arguments) {
  constexpr std::size_t kBytesWithoutAsking = 48 * 1024;
  const std::size_t warp_bytes = grid.warp_doubles * sizeof(double);
  if (warp_bytes > device.shared_bytes()) throw DeviceError("an expression needs more shared memory than this GPU has");
  const auto warps =
      static_cast<std::uint32_t>(std::clamp<std::size_t>(kBytesWithoutAsking / (warp_bytes + 1), 1, kMostBlockWarps));
  if (warp_bytes > kBytesWithoutAsking) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(warp_bytes)));
  }
  const dim3 blocks((grid.rows + warps - 1) / warps, grid.stretches);
  kernel<<<blocks, warps * kLanes, warps * warp_bytes, device.stream()>>>(grid, arguments...);
  check(cudaGetLastError());
}

}  // namespace updraft::kernels::gpu
