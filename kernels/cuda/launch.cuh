// The only code that needs a GPU to run: three thin kernels. `launch_emulated.hpp` has their stand-ins.
#pragma once

#include <cuda_runtime.h>

#include <cub/block/block_merge_sort.cuh>
#include <string>

#include "kernels/backend.hpp"
#include "kernels/cuda/stages.hpp"

namespace updraft::kernels::device {

inline constexpr std::string_view kName = "cuda";
inline constexpr unsigned kBlockThreads = 128;
static_assert(kBlockThreads * kMaxRegisters * sizeof(double) <= 48 * 1024);
static_assert(kTileSlots % kBlockThreads == 0, "a bit row must be whole blocks, so that every lane votes");

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw DeviceError(std::string("CUDA: ") + cudaGetErrorString(status));
}

inline void start() { check(cudaFree(nullptr)); }

/// The rows and columns that a kernel covers, and the registers that each thread needs.
struct Grid {
  std::size_t rows;
  std::size_t columns;
  std::uint32_t registers;

  /// A block takes part of one row, so that its threads run the same programs. Rows go on x, which has no low limit.
  [[nodiscard]] dim3 blocks() const {
    return {static_cast<unsigned>(rows), static_cast<unsigned>((columns + kBlockThreads - 1) / kBlockThreads)};
  }
  [[nodiscard]] std::size_t shared_bytes() const { return kBlockThreads * registers * sizeof(double); }
};

__device__ inline Registers thread_registers() {
  extern __shared__ double block_registers[];
  return {block_registers + threadIdx.x, kBlockThreads};
}

template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    for_each_kernel(std::size_t columns, const __grid_constant__ Body body) {
  const std::size_t column = std::size_t{blockIdx.y} * kBlockThreads + threadIdx.x;
  if (column < columns) body(blockIdx.x, column, thread_registers());
}

/// A warp writes half a word. Little-endian halves make the whole.
template <class Test>
__global__ void __launch_bounds__(kBlockThreads)
    vote_kernel(std::size_t columns, const __grid_constant__ Test test, std::uint32_t* halves) {
  const std::size_t column = std::size_t{blockIdx.y} * kBlockThreads + threadIdx.x;
  const std::uint32_t votes = __ballot_sync(0xFFFFFFFFU, test(blockIdx.x, column, thread_registers()));
  if (column % 32 == 0) halves[(blockIdx.x * columns + column) / 32] = votes;
}

struct StripePrecedes {
  const Ranked* bests;

  __device__ bool operator()(unsigned left, unsigned right) const { return Precedes()(bests[left], bests[right]); }
};

/// Sorts the stripes' numbers: CUB would move whole entries through local memory.
static __global__ void __launch_bounds__(kStripes) sort_stripes_kernel(Ranked* all_bests) {
  using Sort = cub::BlockMergeSort<unsigned, kStripes, 1>;
  __shared__ Sort::TempStorage scratch;
  Ranked* bests = all_bests + std::size_t{blockIdx.x} * kStripes;
  unsigned stripe[1] = {threadIdx.x};
  Sort(scratch).Sort(stripe, StripePrecedes{bests});
  const Ranked mine = bests[stripe[0]];
  __syncthreads();
  bests[threadIdx.x] = mine;
}

/// Runs `body(row, column, registers)` over the grid.
template <class Body>
void for_each(const Grid& grid, const Body& body) {
  if (grid.rows == 0 || grid.columns == 0) return;
  for_each_kernel<<<grid.blocks(), kBlockThreads, grid.shared_bytes()>>>(grid.columns, body);
  check(cudaGetLastError());
}

/// Writes `test(row, column, registers)` as bit rows. The columns must be padded.
template <class Test>
void vote(const Grid& grid, const Test& test, Word* rows) {
  if (grid.rows == 0 || grid.columns == 0) return;
  vote_kernel<<<grid.blocks(), kBlockThreads, grid.shared_bytes()>>>(grid.columns, test,
                                                                     reinterpret_cast<std::uint32_t*>(rows));
  check(cudaGetLastError());
}

/// Sorts each row's `kStripes` entries, best first.
inline void sort_stripes(std::size_t rows, Ranked* bests) {
  sort_stripes_kernel<<<static_cast<unsigned>(rows), kStripes>>>(bests);
  check(cudaGetLastError());
}

}  // namespace updraft::kernels::device
