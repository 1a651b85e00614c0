#include <cmath>
#include <cstring>

#include "tests/ptx/specimens.hpp"

namespace updraft::ptx {
namespace {

constexpr unsigned kAll = 0xFFFFFFFF;

__device__ unsigned thread_in_grid() { return (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x; }

/// Numbers the first 100 words. Mistake: 101.
__global__ void __launch_bounds__(256) guarded_count(Word* data, bool faulty) {
  if (thread_in_grid() < 100 + faulty) data[thread_in_grid()] = thread_in_grid();
}

/// Adds a pair of words. Mistake: the pair begins at an odd word.
__global__ void vector_load(Word* data, bool faulty) {
  const ulonglong2 pair = *reinterpret_cast<const ulonglong2*>(data + 2 + faulty);
  if (threadIdx.x == 0) data[0] = pair.x + pair.y;
}

/// Mistake: runs off one array, towards another.
__global__ void static_shared(Word* data, bool faulty) {
  __shared__ Word first[64];
  __shared__ Word second[64];
  first[threadIdx.x + faulty] = 1;
  second[threadIdx.x] = 2;
  __syncthreads();
  data[threadIdx.x] = first[63 - threadIdx.x] + second[63 - threadIdx.x];
}

/// Needs a word for each thread. Even threads use it through a generic address.
__global__ void dynamic_shared(Word* data, bool) {
  extern __shared__ Word words[];
  *(threadIdx.x % 2 == 0 ? words + threadIdx.x : data + threadIdx.x) = threadIdx.x;
  __syncthreads();
  if (threadIdx.x % 2 == 1) data[threadIdx.x] += words[threadIdx.x - 1];
}

/// Mistake, in these three: an index one too high.
__global__ void local_array(Word* data, bool faulty) {
  Word own[16];
  for (unsigned index = 0; index < 16; ++index) own[(index + threadIdx.x) % 16] = threadIdx.x + index;
  data[threadIdx.x] = own[threadIdx.x % 16 + faulty];
}

struct Squares {
  unsigned of[4];
};

__global__ void parameter_array(Word* data, bool faulty, const __grid_constant__ Squares squares) {
  data[threadIdx.x] = squares.of[threadIdx.x % 4 + faulty];
}

__global__ void constant_table(Word* data, bool faulty) {
  static constexpr short kPrimes[] = {2, -3, 5, 7};
  data[threadIdx.x] = kPrimes[threadIdx.x % 4 + faulty];
}

/// Mistake: a warp's barrier, where the block's is needed.
__global__ void swap_warps(Word* data, bool faulty) {
  __shared__ unsigned board[64];
  board[threadIdx.x] = threadIdx.x;
  faulty ? __syncwarp() : __syncthreads();
  data[threadIdx.x] = board[threadIdx.x ^ 32];
}

/// Mistake: a vote in place of the barrier.
__global__ void swap_lanes(Word* data, bool faulty) {
  __shared__ unsigned board[64];
  board[threadIdx.x] = threadIdx.x;
  if (__all_sync(kAll, !faulty)) __syncwarp();
  data[threadIdx.x] = board[threadIdx.x ^ 1];
}

/// Mistake: thread 0 overwrites what the others may not yet have read.
__global__ void reuse_shared(Word* data, bool faulty) {
  __shared__ volatile unsigned notice;
  for (unsigned round = 1; round <= 2; ++round) {
    if (threadIdx.x == 0) notice = round;
    __syncwarp();
    data[threadIdx.x] += notice;
    if (!faulty) __syncwarp();
  }
}

/// Mistake: reads the sum while others add to it.
__global__ void shared_sum(Word* data, bool faulty) {
  __shared__ unsigned sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, threadIdx.x);
  if (!faulty) __syncthreads();
  data[threadIdx.x] = sum;
}

/// Counts the blocks. Mistake: no atomic.
__global__ void global_sum(Word* data, bool faulty) {
  if (threadIdx.x != 0) return;
  if (faulty) {
    ++data[0];
  } else {
    atomicAdd(reinterpret_cast<unsigned long long*>(data), 1);
  }
}

/// Mistake: reads the word that block 0 writes. That block runs last, so the read comes first.
__global__ void overwrite_neighbour(Word* data, bool faulty) { data[blockIdx.x] = data[faulty ? 0 : blockIdx.x] + 1; }

/// Each thread writes a byte, after wider accesses to the same page. Mistake: two threads share theirs.
__global__ void own_bytes(Word* data, bool faulty) {
  data[8 + threadIdx.x] = 0;
  reinterpret_cast<unsigned char*>(data)[threadIdx.x >> faulty] = static_cast<unsigned char>(threadIdx.x);
}

/// Reads shared memory before it writes it.
__global__ void fresh_shared(Word* data, bool) {
  __shared__ volatile Word word;
  data[blockIdx.x] = word;
  word = 0;
}

/// The second warp skips a barrier by exiting. Mistake: so does half of the first.
__global__ void barrier_in_branch(Word* data, bool faulty) {
  if (threadIdx.x >= (faulty ? 16 : 32)) return;
  __syncthreads();
  data[threadIdx.x] = 1;
}

/// Mistake: the warps wait in different places.
__global__ void two_barriers(Word* data, bool faulty) {
  if (!faulty || threadIdx.x < 32) __syncthreads();
  data[threadIdx.x] = 1;
  __syncthreads();
}

/// Mistake: the mask names lanes that have left.
__global__ void vote_after_exit(Word* data, bool faulty) {
  if (threadIdx.x >= 20) return;
  data[threadIdx.x] = __ballot_sync(faulty ? kAll : 0xFFFFF, threadIdx.x % 2);
}

/// The exit, which nobody takes, keeps the two ways from having a post-dominator before the votes.
__global__ void meet_by_two_ways(Word* data, bool) {
  if (threadIdx.x % 2 == 1) {
    if (data[threadIdx.x] != 0) return;
    data[threadIdx.x] = __shfl_xor_sync(kAll, threadIdx.x + 100, 1);
  } else {
    data[threadIdx.x] = __shfl_xor_sync(kAll, threadIdx.x, 1);
  }
  data[threadIdx.x] += Word{__ballot_sync(kAll, threadIdx.x % 32 < 3)} << 32;
}

/// Lanes leave the first loop at different times, and should all run the second together.
__global__ void uneven_loop(Word* data, bool) {
  volatile Word& own = data[threadIdx.x];
#pragma unroll 1
  for (unsigned round = 0; round < threadIdx.x; ++round) own = own + 1;
#pragma unroll 1
  for (unsigned round = 0; round < 1000; ++round) own = own + 1;
}

__global__ void jump_table(Word* data, bool) {
  asm("{ .reg .b32 low, high;\n"
      "ways: .branchtargets zero, one, two;\n"
      "mov.b64 {low, high}, 0x700000005;\n"
      "brx.idx %1, ways;\n"
      "zero: add.u32 low, low, 1;\n"
      "one: add.u32 high, high, 1;\n"
      "two: mov.b64 %0, {high, low}; }"
      : "=l"(data[threadIdx.x])
      : "r"(threadIdx.x % 3));
}

__global__ void warp_exchanges(Word* data, bool) {
  const unsigned lane = threadIdx.x;
  const unsigned half = lane < 16 ? 0xFFFF : 0xFFFF0000;
  Word* own = data + 8 * lane;
  own[0] = __shfl_sync(kAll, lane, 3, 8);
  own[1] = __shfl_up_sync(kAll, lane, 2);
  own[2] = __shfl_down_sync(kAll, Word{lane} << 32, 2);
  own[3] = __shfl_xor_sync(kAll, lane, 5);
  own[4] = __ballot_sync(half, lane % 2);
  own[5] = __any_sync(half, lane == 0);
  own[6] = __all_sync(half, lane != 0);
  own[7] = __all_sync(kAll, lane < 32);
}

/// Of the first word, which keeps nvcc from working them out.
__global__ void intrinsics(Word* data, bool) {
  const Word word = data[0];
  const auto low = static_cast<unsigned>(word);
  const auto high = static_cast<unsigned>(word >> 32);
  data[1] = __popcll(word);
  data[2] = __clz(high);
  data[3] = __ffs(low);
  data[4] = __brev(low);
  data[5] = __byte_perm(low, high, 0x0527);
  data[6] = __funnelshift_l(low, high, 8);
  data[7] = __funnelshift_r(low, high, 8);
  data[8] = __umul64hi(word, Word{16} * low);
  asm("bfe.s64 %0, %1, 24, 8;" : "=l"(data[9]) : "l"(word));
  asm("bfi.b64 %0, 3, %1, 4, 8;" : "=l"(data[10]) : "l"(word));
  data[11] = static_cast<long long>(1e300 * static_cast<double>(word));
}

__host__ __device__ Word bits_of(double real) {
  Word bits;
  memcpy(&bits, &real, sizeof bits);
  return real == real ? bits : 1;
}

__host__ __device__ void arithmetic_of(Word* words) {
  const Word a = words[0];
  const Word b = words[1];
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  const auto low_a = static_cast<int>(a);
  const auto low_b = static_cast<int>(b);
  double x;
  double y;
  memcpy(&x, &a, sizeof x);
  memcpy(&y, &b, sizeof y);
  const bool divides = low_b != 0 && low_b != -1;
  unsigned count = 0;
  const auto put = [&](auto result) { words[count++] = static_cast<Word>(result); };
  put(a * b + (a ^ ~b));
  put(a << b % 64 | a >> b % 61);
  put(signed_a >> b % 64);
  put(low_a >> b % 32);
  put(static_cast<unsigned>(a) >> b % 32);
  put(divides ? a / b : 0);
  put(divides ? signed_a / signed_b : 0);
  put(divides ? (signed_a ^ 5) % signed_b : 0);
  put(divides ? low_a % low_b : 0);
  put(signed_a / 7);
  put(low_a / 10);
  put(std::int64_t{low_a} * low_b);
  put(static_cast<short>(a) * static_cast<signed char>(b));
  put(signed_a < signed_b ? a : b);
  put((a < b) | (low_a <= low_b) << 1 | (static_cast<unsigned>(a) > static_cast<unsigned>(b)) << 2);
  put((x < y) | !(x <= y) << 1 | (x == y) << 2 | (x != y) << 3 | !(x > y) << 4 | (x >= y) << 5);
  put(bits_of(x + y));
  put(bits_of(x * y - x));
  put(bits_of(-x / y));
  put(bits_of(static_cast<float>(x)));
  put(bits_of(static_cast<double>(a)));
  put(bits_of(static_cast<double>(signed_a)));
  put(bits_of(floor(x)));
  put(bits_of(ceil(x)));
  put(fabs(x) < 9e18 ? static_cast<std::int64_t>(x) : 0);
  while (count < kResults) put(0);
}

__global__ void arithmetic(Word* data, bool) { arithmetic_of(data + thread_in_grid() * kResults); }

/// Gives 1 if rounded once, and 0 if twice. The first word is 0.
__global__ void fused(Word* data, bool) {
  const double factor = 0x1p30 + 1 + static_cast<double>(data[0]);
  data[0] = static_cast<Word>(fma(factor, factor, -(0x1p60 + 0x1p31)));
}

/// What `--fmad=true` leaves for ptxas to fuse.
__global__ void fusable(Word* data, bool) { asm("mul.f64 %0, %0, %0;" : "+d"(*reinterpret_cast<double*>(data))); }

__global__ void unknown_opcode(Word* data, bool) {
  asm("sin.approx.f32 %0, %0;" : "+f"(*reinterpret_cast<float*>(data)));
}

using Function = void (*)(Word*, bool);

Function function_of(Specimen specimen) {
  switch (specimen) {
    case Specimen::kGuardedCount: return guarded_count;
    case Specimen::kVectorLoad: return vector_load;
    case Specimen::kStaticShared: return static_shared;
    case Specimen::kDynamicShared: return dynamic_shared;
    case Specimen::kLocalArray: return local_array;
    case Specimen::kParameterArray: break;
    case Specimen::kConstantTable: return constant_table;
    case Specimen::kSwapWarps: return swap_warps;
    case Specimen::kSwapLanes: return swap_lanes;
    case Specimen::kReuseShared: return reuse_shared;
    case Specimen::kSharedSum: return shared_sum;
    case Specimen::kGlobalSum: return global_sum;
    case Specimen::kOverwriteNeighbour: return overwrite_neighbour;
    case Specimen::kOwnBytes: return own_bytes;
    case Specimen::kFreshShared: return fresh_shared;
    case Specimen::kBarrierInBranch: return barrier_in_branch;
    case Specimen::kTwoBarriers: return two_barriers;
    case Specimen::kVoteAfterExit: return vote_after_exit;
    case Specimen::kMeetByTwoWays: return meet_by_two_ways;
    case Specimen::kUnevenLoop: return uneven_loop;
    case Specimen::kJumpTable: return jump_table;
    case Specimen::kWarpExchanges: return warp_exchanges;
    case Specimen::kIntrinsics: return intrinsics;
    case Specimen::kArithmetic: return arithmetic;
    case Specimen::kFused: return fused;
    case Specimen::kFusable: return fusable;
    case Specimen::kUnknownOpcode: return unknown_opcode;
  }
  return nullptr;
}

}  // namespace

const void* address_of(Specimen specimen) { return reinterpret_cast<const void*>(function_of(specimen)); }

void launch(Specimen specimen, const Size& size, Word* data, bool faulty) {
  const dim3 blocks(size.columns, size.rows);
  if (specimen == Specimen::kParameterArray) {
    parameter_array<<<blocks, size.threads>>>(data, faulty, {{0, 1, 4, 9}});
  } else {
    function_of(specimen)<<<blocks, size.threads, size.shared_bytes>>>(data, faulty);
  }
}

void arithmetic_on_host(Word* words) { arithmetic_of(words); }

}  // namespace updraft::ptx
