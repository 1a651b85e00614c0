// Top-k: matching, ranking and choosing in one pass, which stores neither bit rows nor ranks.
#include <cub/block/block_merge_sort.cuh>

#include "kernels/backend.hpp"
#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/leaders.cuh"
#include "kernels/leap.hpp"

namespace updraft::kernels::gpu {
namespace {

constexpr std::uint32_t kSortThreads = 128;
constexpr std::uint32_t kMostFinalists = 8 * kSortThreads;
static_assert(kMaxTop <= kSortThreads);

/// Where a row has several stretches, the leaders of all of them, in no order.
struct Finalists {
  Ranked* entries = nullptr;
  std::uint32_t* counts = nullptr;
  std::uint32_t room = 0;  ///< For each row.
};

/// Stages the keys of these slots, and drops those that are sure to come after the last of full leaders.
__device__ __forceinline__ LaneBits keep_promising(const Interpreter& tile, const Call* keys, std::uint32_t count,
                                                   Leaders& leaders, LaneBits bits) {
  LaneBits ahead = leaders.is_full() ? 0 : bits;
  for (std::uint32_t key = 0; key < count; ++key) {
    const Values values = tile.run(keys[key]);
    if (leaders.is_full()) {
      const double bound = sortable(leaders.last().key(key));
      bits &= ahead | ~values.where([&](double value) { return value < bound; });
      if (!any_lane(bits != 0)) return 0;
      ahead |= bits & values.where([&](double value) { return value > bound; });
    }
    leaders.stage(key, values);
  }
  return leaders.is_full() && tile.first_slot() > leaders.last().slot ? ahead : bits;
}

__device__ void write_place(const Tiles& tiles, const TopBatch& batch, std::size_t place, std::uint32_t slot,
                            double key) {
  batch.slots[place] = slot == kNoSlot || tiles.slots == nullptr ? slot : tiles.slots[slot];
  if (batch.keys != nullptr) batch.keys[place] = key;
}

__device__ void write_list(const Tiles& tiles, const TopBatch& batch, std::uint32_t row, const Leaders& leaders,
                           std::uint32_t keys) {
  for (std::uint32_t place = Interpreter::lane(); place < batch.k; place += kLanes) {
    const bool is_taken = place < leaders.size();
    write_place(tiles, batch, std::size_t{row} * batch.k + place, is_taken ? leaders[place].slot : kNoSlot,
                is_taken && keys > 0 ? leaders[place].key(0) : 0);
  }
}

__device__ void add_finalists(const Finalists& finalists, std::uint32_t row, const Leaders& leaders,
                              std::uint32_t keys) {
  std::uint32_t first = 0;
  if (Interpreter::lane() == 0) first = atomicAdd(finalists.counts + row, leaders.size());
  Ranked* entries = finalists.entries + std::size_t{row} * finalists.room + __shfl_sync(kAllLanes, first, 0);
  for (std::uint32_t place = Interpreter::lane(); place < leaders.size(); place += kLanes) {
    for (std::uint32_t key = 0; key < kMaxKeys; ++key)
      entries[place].keys[key] = key < keys ? leaders[place].key(key) : 0;
    entries[place].slot = leaders[place].slot;
  }
}

__global__ void __launch_bounds__(kMostBlockThreads)
    top_kernel(const Grid grid, const __grid_constant__ Code code, const __grid_constant__ Tiles tiles,
               const TopBatch batch, const Finalists finalists, std::uint32_t leap) {
  const std::uint32_t row = grid.row();
  if (row >= grid.rows) return;
  const Query query = batch.queries[row];
  const Filter filter = code.filters[static_cast<std::uint32_t>(query.filter)];
  Interpreter tile(code, tiles, grid.registers());
  Leaders leaders(batch.k, query.keys.count, grid.other_memory());
  if (query.keys.count == 0) leap = 1;

  const Range stretch = grid.stretch(tiles.count);
  auto index = static_cast<std::uint32_t>(std::uint64_t{stretch.first} * leap % tiles.count);
  for (std::uint32_t left = stretch.count; left > 0; --left) {
    tile.move_to(index);
    LaneBits bits = tile.keep_shared(filter.shared, batch.offered[tile.byte()]);
    // Once the leaders are full, few tiles have a slot that could join them. Then the keys go before the tests.
#pragma unroll 1
    for (std::uint32_t turn = 0; turn < 2 && any_lane(bits != 0); ++turn) {
      bits = (turn == 0) == leaders.is_full()
                 ? keep_promising(tile, code.calls + query.keys.first, query.keys.count, leaders, bits)
                 : tile.keep_passing(code.calls + filter.own.first, filter.own.count, bits);
    }
    if (any_lane(bits != 0)) leaders.add(index * kWarpSlots, bits);
    if (query.keys.count == 0 && leaders.is_full()) break;
    index += index + leap < tiles.count ? leap : leap - tiles.count;
  }
  if (grid.stretches == 1) return write_list(tiles, batch, row, leaders, query.keys.count);
  add_finalists(finalists, row, leaders, query.keys.count);
}

/// Numbers past the last finalist come last.
struct FinalistPrecedes {
  const Ranked* entries;
  std::uint32_t count;

  __device__ bool operator()(std::uint32_t left, std::uint32_t right) const {
    return left < count && right < count ? Precedes()(entries[left], entries[right]) : left < right;
  }
};

/// A block sorts a row's finalists by their numbers: CUB would move whole entries through local memory.
template <int kEach>
__global__ void __launch_bounds__(kSortThreads)
    final_kernel(const Tiles tiles, const TopBatch batch, const Finalists finalists) {
  using Sort = cub::BlockMergeSort<std::uint32_t, kSortThreads, kEach>;
  __shared__ typename Sort::TempStorage scratch;
  const FinalistPrecedes order{finalists.entries + std::size_t{blockIdx.x} * finalists.room,
                               finalists.counts[blockIdx.x]};
  std::uint32_t numbers[kEach];
#pragma unroll
  for (int i = 0; i < kEach; ++i) numbers[i] = threadIdx.x * kEach + i;
  Sort(scratch).Sort(numbers, order);
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    const std::uint32_t place = threadIdx.x * kEach + i;
    if (place >= batch.k) return;
    const bool is_taken = place < order.count;
    write_place(tiles, batch, std::size_t{blockIdx.x} * batch.k + place,
                is_taken ? order.entries[numbers[i]].slot : kNoSlot, is_taken ? order.entries[numbers[i]].keys[0] : 0);
  }
}

}  // namespace

void launch_top(Device& device, const Code& code, const Tiles& tiles, const TopBatch& batch) {
  constexpr std::uint32_t kLeastTiles = 2;  // Of a stretch, since each has to fill its leaders anew.
  const std::uint32_t most_stretches = std::clamp(tiles.count / kLeastTiles, 1U, kMostFinalists / batch.k);
  const Grid grid{batch.rows, stretches_for(device, batch.rows, most_stretches), code.registers * kWarpSlots,
                  Leaders::doubles_for(batch.k, batch.most_keys)};
  if (grid.stretches == 1)
    return launch(device, top_kernel, grid, code, tiles, batch, Finalists(), leap_for(tiles.count));

  const std::uint32_t room = grid.stretches * batch.k;
  const Finalists finalists{device.scratch().finalists.reserve<Ranked>(std::size_t{batch.rows} * room),
                            device.scratch().finalist_counts.reserve<std::uint32_t>(batch.rows), room};
  check(cudaMemsetAsync(finalists.counts, 0, batch.rows * sizeof(std::uint32_t), device.stream()));
  launch(device, top_kernel, grid, code, tiles, batch, finalists, leap_for(tiles.count));
  const auto sort = room <= kSortThreads ? final_kernel<1> : final_kernel<kMostFinalists / kSortThreads>;
  sort<<<batch.rows, kSortThreads, 0, device.stream()>>>(tiles, batch, finalists);
  check(cudaGetLastError());
}

}  // namespace updraft::kernels::gpu
