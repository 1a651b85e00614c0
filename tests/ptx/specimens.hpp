// Small kernels on which the stand-in itself is tested. Most can be run with one planted mistake.
#pragma once

#include <cstddef>
#include <cstdint>

namespace updraft::ptx {

using Word = std::uint64_t;

/// specimens.cu says what each does, and what its mistake is.
enum class Specimen {
  kGuardedCount,
  kVectorLoad,
  kStaticShared,
  kDynamicShared,
  kLocalArray,
  kParameterArray,
  kConstantTable,
  kSwapWarps,
  kSwapLanes,
  kReuseShared,
  kSharedSum,
  kGlobalSum,
  kOverwriteNeighbour,
  kOwnBytes,
  kFreshShared,
  kBarrierInBranch,
  kTwoBarriers,
  kVoteAfterExit,
  kMeetByTwoWays,
  kUnevenLoop,
  kJumpTable,
  kWarpExchanges,
  kIntrinsics,
  kArithmetic,
  kFused,
  kFusable,
  kUnknownOpcode,
};

struct Size {
  unsigned columns = 1;
  unsigned rows = 1;
  unsigned threads = 64;
  std::size_t shared_bytes = 0;
};

/// The kernel, as `cudaFuncSetAttribute` wants it.
const void* address_of(Specimen specimen);

void launch(Specimen specimen, const Size& size, Word* data, bool faulty);

inline constexpr unsigned kResults = 32;

/// What `kArithmetic` does in each thread, done by the host: it reads the first two of `kResults` words, and fills all.
void arithmetic_on_host(Word* words);

}  // namespace updraft::ptx
