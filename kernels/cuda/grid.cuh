// How rows and tiles are dealt to warps, and where each has its memory.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>

#include "kernels/cuda/interpreter.cuh"

namespace updraft::kernels::gpu {

inline constexpr std::uint32_t kMostBlockWarps = 4;
inline constexpr std::uint32_t kMostBlockThreads = kMostBlockWarps * kLanes;

/// A warp takes one stretch of one row. A block's warps take the same stretch of neighbouring rows, so that they find
/// each other's columns in the cache.
struct Grid {
  std::uint32_t rows;
  std::uint32_t stretches;
  std::uint32_t register_doubles;   ///< Of a warp.
  std::uint32_t other_doubles = 0;  ///< Of a warp, in shared memory.
  std::uint32_t first_row = 0;
  double* spilled = nullptr;  ///< The registers of all warps, if shared memory has no room for them.

  /// The shuffle tells the compiler that all lanes have the same, and so take the same branches.
  __device__ std::uint32_t row() const {
    return __shfl_sync(kAllLanes, first_row + (blockIdx.x * blockDim.x + threadIdx.x) / kLanes, 0);
  }
  /// This warp's share of so many tiles.
  __device__ Range stretch(std::uint32_t tiles) const {
    const std::uint32_t first = blockIdx.y * tiles / stretches;
    return {first, (blockIdx.y + 1) * tiles / stretches - first};
  }

  UPDRAFT_HD std::uint32_t shared_doubles() const {
    return other_doubles + (spilled == nullptr ? register_doubles : 0);
  }
  __device__ double* other_memory() const {
    extern __shared__ double2 block_memory[];
    return reinterpret_cast<double*>(block_memory) + threadIdx.x / kLanes * shared_doubles();
  }
  __device__ double* registers() const {
    if (spilled == nullptr) return other_memory() + other_doubles;
    return spilled + std::size_t{(row() - first_row) * stretches + blockIdx.y} * register_doubles;
  }
};

/// Cuts the rows into as many stretches as it takes to fill the device, and at most `most`.
inline std::uint32_t stretches_for(const Device& device, std::uint32_t rows, std::uint32_t most) {
  constexpr std::size_t kWarpsToFillOne = 24;
  return static_cast<std::uint32_t>(
      std::clamp<std::size_t>(device.multiprocessors() * kWarpsToFillOne / rows, 1, most));
}

template <class... Parameters, class... Arguments>
void launch_once(Device& device, void (*kernel)(Grid, Parameters...), const Grid& grid, const Arguments&... arguments) {
  constexpr std::size_t kBytesWithoutAsking = 48 * 1024;
  const std::size_t warp_bytes = grid.shared_doubles() * sizeof(double);
  const auto warps =
      static_cast<std::uint32_t>(std::clamp<std::size_t>(kBytesWithoutAsking / (warp_bytes + 1), 1, kMostBlockWarps));
  if (warp_bytes > kBytesWithoutAsking) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(warp_bytes)));
  }
  const dim3 blocks((grid.rows - grid.first_row + warps - 1) / warps, grid.stretches);
  kernel<<<blocks, warps * kLanes, warps * warp_bytes, device.stream()>>>(grid, arguments...);
  check(cudaGetLastError());
}

/// Registers that do not fit shared memory go to device memory, for so many warps at a time.
template <class... Parameters, class... Arguments>
void launch(Device& device, void (*kernel)(Grid, Parameters...), Grid grid, const Arguments&... arguments) {
  constexpr std::uint32_t kSpillingWarps = 512;
  if (grid.shared_doubles() * sizeof(double) <= device.shared_bytes())
    return launch_once(device, kernel, grid, arguments...);
  const std::uint32_t rows = grid.rows;
  const std::uint32_t step = std::clamp(kSpillingWarps / grid.stretches, 1U, rows);
  grid.spilled = device.scratch().registers.reserve<double>(std::size_t{step} * grid.stretches * grid.register_doubles);
  for (; grid.first_row < rows; grid.first_row += step) {
    grid.rows = std::min(rows, grid.first_row + step);
    launch_once(device, kernel, grid, arguments...);
  }
}

}  // namespace updraft::kernels::gpu
