// The best k slots that a warp has seen so far, in order, in its shared memory.
#pragma once

#include <cub/warp/warp_reduce.cuh>

#include "kernels/cuda/interpreter.cuh"

namespace updraft::kernels::gpu {

/// All lanes of a warp call each function together.
class Leaders {
 public:
  /// Room for a tile of each key, and for two lists: one is merged into the other.
  UPDRAFT_HD static std::uint32_t doubles_for(std::uint32_t k, std::uint32_t keys) {
    return keys * kWarpSlots + 2 * list_doubles(k, keys);
  }

  __device__ Leaders(std::uint32_t k, std::uint32_t keys, double* memory)
      : k_(k), keys_(keys), staged_(memory), list_(memory + keys * kWarpSlots), spare_(list_ + list_doubles(k, keys)) {}

  __device__ std::uint32_t size() const { return size_; }
  __device__ bool is_full() const { return size_ == k_; }
  __device__ RankedView operator[](std::uint32_t place) const { return {list_ + place, k_, slots_of(list_)[place]}; }
  __device__ RankedView last() const { return (*this)[k_ - 1]; }

  /// Keeps one key of the tile in hand, for `add`.
  __device__ void stage(std::uint32_t key, const Values& values) {
    values.store(staged_ + key * kWarpSlots + place_in_tile(Interpreter::lane(), 0));
  }

  /// Each lane offers some of its slots, whose keys have all been staged.
  __device__ __forceinline__ void add(std::uint32_t first_slot_of_tile, LaneBits bits) {
    __syncwarp();
    for (; any_lane(bits != 0); bits &= bits - 1) {
      const std::uint32_t mine = Interpreter::lane() * kLaneSlots + (bits != 0 ? __ffs(bits) - 1 : 0);
      const bool enters = bits != 0 && (!is_full() || precedes(staged(first_slot_of_tile, mine), last(), keys_));
      const unsigned entering = __ballot_sync(kAllLanes, enters);
      if (entering != 0) merge(first_slot_of_tile, mine, entering);
    }
  }

 private:
  /// Its keys, one after another, and then its slots. The number is even, so that tiles after it stay aligned.
  UPDRAFT_HD static std::uint32_t list_doubles(std::uint32_t k, std::uint32_t keys) {
    return (k * keys + (k + 1) / 2 + 1) / 2 * 2;
  }
  __device__ std::uint32_t* slots_of(double* list) const { return reinterpret_cast<std::uint32_t*>(list + k_ * keys_); }

  __device__ RankedView staged(std::uint32_t first_slot_of_tile, std::uint32_t offset) const {
    return {staged_ + place_in_tile(offset / kLaneSlots, offset % kLaneSlots), kWarpSlots, first_slot_of_tile + offset};
  }

  __device__ std::uint32_t leaders_before(RankedView entry) const {
    std::uint32_t low = 0;
    for (std::uint32_t high = size_; low < high;) {
      const std::uint32_t middle = (low + high) / 2;
      const bool is_before = precedes((*this)[middle], entry, keys_);
      low = is_before ? middle + 1 : low;
      high = is_before ? high : middle;
    }
    return low;
  }

  __device__ void put_in_spare(std::uint32_t place, RankedView entry) {
#pragma unroll 1
    for (std::uint32_t key = 0; key < keys_; ++key) spare_[key * k_ + place] = entry.key(key);
    slots_of(spare_)[place] = entry.slot;
  }

  /// The lanes of `entering` bring one slot each. Those find their places, and the old leaders fill the others.
  __device__ __forceinline__ void merge(std::uint32_t first_slot_of_tile, std::uint32_t mine, unsigned entering) {
    const std::uint32_t lane = Interpreter::lane();
    const RankedView entry = staged(first_slot_of_tile, mine);
    std::uint32_t place = (entering >> lane & 1U) != 0 ? leaders_before(entry) : k_;
    for (unsigned rest = entering; rest != 0; rest &= rest - 1) {
      const std::uint32_t other = __shfl_sync(kAllLanes, mine, __ffs(rest) - 1);
      place += precedes(staged(first_slot_of_tile, other), entry, keys_) ? 1 : 0;
    }
    if (place < k_) put_in_spare(place, entry);

    size_ = min(k_, size_ + __popc(entering));
    for (std::uint32_t first = 0, entered = 0; first < size_; first += kLanes) {
      const unsigned taken = sum_of_lanes(place - first < kLanes ? 1U << (place - first) : 0U, place < k_);
      const std::uint32_t gap = first + lane;
      if (gap < size_ && (taken >> lane & 1U) == 0) {
        put_in_spare(gap, (*this)[gap - entered - __popc(taken & ((1U << lane) - 1))]);
      }
      entered += __popc(taken);
    }
    double* const merged = spare_;
    spare_ = list_;
    list_ = merged;
    __syncwarp();
  }

  __device__ static unsigned sum_of_lanes(unsigned value, bool counts) {
    using Reduce = cub::WarpReduce<unsigned>;
    Reduce::TempStorage unused;  // A whole warp reduces in its registers.
    return __shfl_sync(kAllLanes, Reduce(unused).Sum(counts ? value : 0U), 0);
  }

  std::uint32_t k_;
  std::uint32_t keys_;
  std::uint32_t size_ = 0;
  double* staged_;
  double* list_;
  double* spare_;
};

}  // namespace updraft::kernels::gpu
