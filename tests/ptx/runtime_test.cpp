#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <thread>
#include <vector>

#include "tests/ptx/control.hpp"
#include "tests/ptx/specimens.hpp"

namespace updraft::ptx {
namespace {

using enum Specimen;
using Words = std::vector<Word>;

constexpr Word kPoisonedWord = 0xA5A5A5A5A5A5A5A5;
constexpr Size kOneThread{.threads = 1};
constexpr Size kOneWarp{.threads = 32};

Word* allocate(std::size_t words, cudaError_t (*allocator)(void**, std::size_t) = cudaMalloc) {
  void* pointer = nullptr;
  EXPECT_EQ(allocator(&pointer, words * sizeof(Word)), cudaSuccess);
  return static_cast<Word*>(pointer);
}

void copy(Word* to, const Word* from, std::size_t words, cudaMemcpyKind kind = cudaMemcpyDefault) {
  EXPECT_EQ(cudaMemcpyAsync(to, from, words * sizeof(Word), kind, nullptr), cudaSuccess);
}

Words run(Specimen specimen, const Size& size = {}, Words words = Words(100), bool faulty = false) {
  Word* data = allocate(words.size());
  copy(data, words.data(), words.size());
  launch(specimen, size, data, faulty);
  copy(words.data(), data, words.size());
  cudaFree(data);
  return words;
}

void expect_finding(const char* pattern, void (*mistake)()) { EXPECT_DEATH(mistake(), pattern); }

struct Mistake {
  Specimen specimen;
  Size size;
  std::size_t index;  ///< Of a word that the right kernel writes.
  Word value;
  const char* finding;
};

constexpr auto kMistakes = std::to_array<Mistake>({
    {kGuardedCount,
     {2, 2, 33},
     99,
     99,
     "out of bounds at byte 800 of a device allocation, which has 800\n  at st.global.u64.*\n"
     "  in thread 1 of block \\(1, 1\\) of .*guarded_count"},
    {kVectorLoad, {}, 0, 0, "misaligned at byte 24"},
    {kStaticShared, {}, 5, 3, "out of bounds at byte 512 of .*first"},
    {kLocalArray, {}, 37, 37, "out of bounds at byte 128 of __local_depot"},
    {kParameterArray, {}, 7, 9, "out of bounds at byte 16 of .*param_2"},
    {kConstantTable, {}, 5, Word{0} - 3, "out of bounds at byte 8 of .*kPrimes"},
    {kSwapWarps, {}, 1, 33, "race with a read by another warp\n  at st.shared"},
    {kSwapLanes, {}, 40, 41, "race with a write by another lane\n  at ld.shared"},
    {kReuseShared, kOneWarp, 9, 3, "race with a read by another lane\n  at st.volatile.shared"},
    {kSharedSum, {}, 0, 2016, "race with an atomic by another lane"},
    {kGlobalSum, {5}, 0, 5, "race with a write by another block"},
    {kOverwriteNeighbour, {2, 1, 1}, 1, 1, "race with a read by another block"},
    {kOwnBytes, {}, 1, 0x0F0E0D0C0B0A0908, "race with a write by another lane"},
    {kBarrierInBranch, {}, 31, 1, "divergent barrier: lane 16 never comes"},
    {kTwoBarriers, {}, 63, 1, "divergent barrier: an earlier warp"},
    {kVoteAfterExit, {}, 0, 0xAAAAA, "absent lanes: lane 20 never comes"},
});

TEST(PtxChecks, PassRightKernels) {
  for (const Mistake& mistake : kMistakes)
    EXPECT_EQ(run(mistake.specimen, mistake.size)[mistake.index], mistake.value) << mistake.finding;
}

TEST(PtxChecks, FindPlantedMistakes) {
  for (const Mistake& mistake : kMistakes)
    EXPECT_DEATH(run(mistake.specimen, mistake.size, Words(100), true), mistake.finding);
}

TEST(PtxChecks, HoldDynamicSharedMemoryToItsSize) {
  EXPECT_EQ(run(kDynamicShared, {.shared_bytes = 512})[63], 125);
  expect_finding("out of bounds at byte 496 of dynamic shared", [] { run(kDynamicShared, {.shared_bytes = 500}); });
}

TEST(PtxChecks, HoldLaunchesToTheirLimits) {
  expect_finding("0 blocks along x", [] { run(kGuardedCount, {0}); });
  expect_finding("65536 blocks along y", [] { run(kGuardedCount, {1, 65536}); });
  expect_finding("257 threads along x", [] { run(kGuardedCount, {.threads = 257}); });
  expect_finding("49153 bytes of dynamic", [] { run(kGuardedCount, {.shared_bytes = 49153}); });

  constexpr auto kLimit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  expect_finding("cannot allow 65536", [] { cudaFuncSetAttribute(address_of(kStaticShared), kLimit, 65536); });
  cudaFuncSetAttribute(address_of(kDynamicShared), kLimit, 65536);
  EXPECT_EQ(run(kDynamicShared, {.shared_bytes = 65536})[1], 1);
}

TEST(PtxChecks, FindBadCopiesAndStalePointers) {
  expect_finding("out of bounds: 24 bytes from byte 8", [] { copy(allocate(3) + 1, Words(3).data(), 3); });
  expect_finding("of a pinned allocation", [] { copy(allocate(2, cudaMallocHost), allocate(3), 3); });
  expect_finding("wrong side", [] { copy(allocate(3), Words(3).data(), 3, cudaMemcpyDeviceToHost); });
  expect_finding("not a live allocation", [] { cudaFreeHost(allocate(1)); });
  expect_finding("in no allocation", [] {
    Word* data = allocate(100);
    cudaFree(data);
    launch(kGuardedCount, {}, data, false);
    cudaStreamSynchronize(nullptr);
  });
}

TEST(PtxChecks, ShowFusedArithmetic) {
  EXPECT_EQ(run(kFused, kOneThread)[0], 1);
  expect_finding("--fmad=false\n  at mul.f64", [] { run(kFusable, kOneThread); });
}

TEST(PtxChecks, NameAnUnknownOpcode) {
  expect_finding("does not know sin.approx.f32.*unknown_opcode", [] { run(kUnknownOpcode, kOneThread); });
}

TEST(PtxWarps, WaitForLanesThatComeByAnotherWay) {
  const Words words = run(kMeetByTwoWays);
  EXPECT_EQ(words[40], 0x700000000 + 141);
  EXPECT_EQ(words[41], 0x700000000 + 40);
}

TEST(PtxWarps, ReconvergeAfterALoop) {
  take_counts();
  run(kUnevenLoop, kOneThread);
  EXPECT_EQ(run(kUnevenLoop, kOneWarp)[31], 1031);
  const Counts counts = take_counts();
  EXPECT_LT(counts.launches.at(1).warp_instructions, counts.launches.at(0).warp_instructions * 11 / 10);
}

TEST(PtxWarps, PartAtAJumpTable) {
  EXPECT_EQ(run(kJumpTable, {.threads = 4}, Words(4)), (Words{0x600000008, 0x500000008, 0x500000007, 0x600000008}));
}

TEST(PtxWarps, VoteAndShuffle) {
  const Words words = run(kWarpExchanges, kOneWarp, Words(256));
  EXPECT_EQ(Words(&words[8], &words[16]), (Words{3, 1, Word{3} << 32, 4, 0xAAAA, 1, 0, 1}));
  EXPECT_EQ(Words(&words[240], &words[248]), (Words{27, 28, Word{30} << 32, 27, 0xAAAA0000, 0, 1, 1}));
}

TEST(PtxArithmetic, GivesTheIntrinsicsTheirValues) {
  const Words expected{0x0123456789ABCDE0, 28,         7,          6,        0x07B3D591,         0xE045AB01,
                       0x23456789,         0x6789ABCD, 0x09CA39E0, ~0x76ULL, 0x0123456789ABC030, 0x7FFFFFFFFFFFFFFF};
  EXPECT_EQ(run(kIntrinsics, kOneThread, Words(expected.size(), expected[0])), expected);
}

TEST(PtxArithmetic, AgreesWithTheHost) {
  Words values{0, 1, 31, 0x80000000, 0xFFFFFFFF, ~Word{0}, Word{1} << 63, 0x0123456789ABCDEF, 0xFEDCBA9876543210};
  for (const double real : {0.1, -2.5, 3.0, 1e-310, -7e17, 1e300, HUGE_VAL})
    values.push_back(std::bit_cast<Word>(real));
  Words words(values.size() * values.size() * kResults);
  for (std::size_t pair = 0; pair < words.size() / kResults; ++pair) {
    words[pair * kResults] = values[pair / values.size()];
    words[pair * kResults + 1] = values[pair % values.size()];
  }
  const Words on_device = run(kArithmetic, {.threads = static_cast<unsigned>(words.size() / kResults)}, words);
  for (std::size_t first = 0; first < words.size(); first += kResults) arithmetic_on_host(&words[first]);
  EXPECT_EQ(std::ranges::mismatch(words, on_device).in1 - words.begin(), words.size());
}

TEST(PtxRuntime, PoisonsFreshMemory) {
  EXPECT_EQ(run(kFreshShared, {2, 1, 1}, Words(2)), Words(2, kPoisonedWord));
  Word* data = allocate(1);
  Word word = 0;
  copy(&word, data, 1);
  EXPECT_EQ(word, kPoisonedWord);
  cudaFree(data);
}

TEST(PtxRuntime, CopiesPinnedMemoryOnlyAtTheNextWait) {
  Word* data = allocate(1);
  Word* pinned = allocate(2, cudaMallocHost);
  pinned[0] = 1;
  copy(data, pinned, 1);
  copy(pinned + 1, data, 1);
  pinned[0] = 2;
  EXPECT_EQ(pinned[1], kPoisonedWord);
  cudaStreamSynchronize(nullptr);
  EXPECT_EQ(pinned[1], 2);
  cudaFree(data);
  cudaFreeHost(pinned);
}

TEST(PtxRuntime, CountsCallsBytesAndLaunches) {
  take_counts();
  run(kGuardedCount, {3, 2});
  const Counts counts = take_counts();
  EXPECT_EQ((Words{counts.calls, counts.waits, counts.allocations, counts.bytes_uploaded, counts.bytes_downloaded}),
            (Words{5, 1, 1, 800, 800}));
  ASSERT_EQ(counts.launches.size(), 1);
  EXPECT_NE(counts.launches[0].kernel.find("::guarded_count("), std::string::npos);
  EXPECT_EQ(counts.launches[0].blocks, 6);
  EXPECT_EQ(take_counts().calls, 0);
}

TEST(PtxRuntime, ScalesUpASampleOfBlocks) {
  take_counts();
  EXPECT_EQ(run(kGlobalSum, {10, 10})[0], 100);
  run_one_block_in(30);
  EXPECT_EQ(run(kGlobalSum, {10, 10})[0], 4);
  EXPECT_EQ(run(kGlobalSum)[0], 1);
  run_one_block_in(1);
  const Counts counts = take_counts();
  EXPECT_EQ(counts.launches.at(1).warp_instructions, counts.launches.at(0).warp_instructions);
}

TEST(PtxRuntime, PlantsAPassingFault) {
  fail_at(1, Fault::kPassing);
  Word* data = allocate(100);
  launch(kGuardedCount, {}, data, false);
  EXPECT_EQ(cudaFree(data), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaErrorUnknown);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(PtxRuntime, PlantsALastingFaultUntilMended) {
  Word* data = allocate(1);
  EXPECT_EQ(live_allocations(), 1);
  fail_at(0, Fault::kLasting);
  EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaErrorIllegalAddress);
  EXPECT_EQ(cudaGetLastError(), cudaErrorIllegalAddress);
  EXPECT_EQ(cudaFree(data), cudaErrorIllegalAddress);
  EXPECT_EQ(live_allocations(), 0);
  mend();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(run(kGuardedCount)[9], 9);
}

TEST(PtxRuntime, ServesSeveralHostThreads) {
  std::vector<std::jthread> threads;
  for (unsigned blocks = 100; blocks < 104; ++blocks)
    threads.emplace_back([=] { EXPECT_EQ(run(kGlobalSum, {blocks})[0], blocks); });
}

}  // namespace
}  // namespace updraft::ptx
