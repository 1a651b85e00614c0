// The kernels that write something for every slot.
#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/interpreter.cuh"

namespace updraft::kernels::gpu {
namespace {

/// Without filters, the rows are the shared tests, over all slots.
__global__ void __launch_bounds__(kMostBlockThreads)
    match_kernel(const Grid grid, const __grid_constant__ Code code, const __grid_constant__ Tiles tiles,
                 const MatchBatch batch) {
  const std::uint32_t row = grid.row();
  if (row >= grid.rows) return;
  const bool is_shared = batch.filters == nullptr;
  const Filter filter = is_shared ? Filter{{}, {row, 1}} : code.filters[static_cast<std::uint32_t>(batch.filters[row])];
  const Call* tests = (is_shared ? code.shared_tests : code.calls) + filter.own.first;
  Interpreter tile(code, tiles, grid.registers());
  const Range stretch = grid.stretch(tiles.count);
  for (std::uint32_t index = stretch.first; index < stretch.first + stretch.count; ++index) {
    tile.move_to(index);
    LaneBits bits = tile.keep_shared(filter.shared, is_shared ? 0xFFU : batch.offered[tile.byte()]);
    if (any_lane(bits != 0)) bits = tile.keep_passing(tests, filter.own.count, bits);
    batch.bit_rows[row * tiles.row_bytes() + tile.byte()] = static_cast<std::uint8_t>(bits);
  }
}

/// Each tile counts as a row.
__global__ void __launch_bounds__(kMostBlockThreads)
    ranks_kernel(const Grid grid, const __grid_constant__ Code code, const __grid_constant__ Tiles tiles,
                 std::uint32_t call, double* ranks) {
  const std::uint32_t row = grid.row();
  if (row >= grid.rows) return;
  Interpreter tile(code, tiles, grid.registers());
  tile.move_to(row);
  const Values values = tile.run(code.calls[call]);
#pragma unroll
  for (std::uint32_t i = 0; i < kLaneSlots; ++i) ranks[tile.first_slot() + i] = values.of[i];
}

/// A block takes one tile of one column.
__global__ void __launch_bounds__(kWarpSlots) gather_kernel(const Columns from, const Tiles to, std::uint32_t slots) {
  const std::size_t column = blockIdx.x % to.column_count;
  const std::uint32_t index = blockIdx.x / to.column_count * kWarpSlots + threadIdx.x;
  // Programs run on the padding too, and with 0 a look-up stays within its table.
  to.columns[std::size_t{blockIdx.x} * kWarpSlots + place_in_tile(threadIdx.x / kLaneSlots, threadIdx.x % kLaneSlots)] =
      index < slots ? from.values[column * from.stride + (to.slots != nullptr ? to.slots[index] : index)] : 0;
}

}  // namespace

void launch_match(Device& device, const Code& code, const Tiles& tiles, const MatchBatch& batch) {
  launch(device, match_kernel,
         {batch.rows, stretches_for(device, batch.rows, tiles.count), code.registers * kWarpSlots}, code, tiles, batch);
}

void launch_gather(Device& device, const Code& code, Columns columns, std::size_t shared_tests, const Tiles& tiles,
                   std::size_t slots) {
  if (const auto blocks = static_cast<unsigned>(columns.count * tiles.count); blocks > 0) {
    gather_kernel<<<blocks, kWarpSlots, 0, device.stream()>>>(columns, tiles, static_cast<std::uint32_t>(slots));
    check(cudaGetLastError());
  }
  if (shared_tests == 0) return;
  launch_match(device, code, tiles, {nullptr, static_cast<std::uint32_t>(shared_tests), nullptr, tiles.shared_rows});
}

void launch_ranks(Device& device, const Code& code, const Tiles& tiles, std::uint32_t call, double* values) {
  launch(device, ranks_kernel, {tiles.count, 1, code.registers * kWarpSlots}, code, tiles, call, values);
}

}  // namespace updraft::kernels::gpu
