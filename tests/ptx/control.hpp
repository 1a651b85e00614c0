// What tests may ask of the stand-in for the CUDA runtime. Safe to call from several threads.
//
// The stand-in interprets the PTX that nvcc embeds. It aborts, naming kernel, thread and line, on a launch beyond the
// limits, an access that is out of bounds or misaligned, a race, a barrier or vote that lanes miss, and arithmetic that
// ptxas may fuse. It says nothing about ptxas's own code, the order of work in different streams, or time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace updraft::ptx {

struct Launch {
  std::string kernel;  ///< Demangled.
  std::size_t blocks;
  std::uint64_t warp_instructions;  ///< Scaled up to all blocks if only a sample ran.
};

struct Counts {
  std::size_t calls;        ///< Those that can fail.
  std::size_t waits;        ///< Synchronisations, and copies to pageable memory.
  std::size_t allocations;  ///< Device and pinned.
  std::size_t bytes_uploaded;
  std::size_t bytes_downloaded;
  std::vector<Launch> launches;
};

/// What has happened since the last take. Work that is still queued is done first.
Counts take_counts();

enum class Fault {
  kPassing,  ///< Only that call fails.
  kLasting,  ///< That call and all later ones fail, frees too, as after an illegal address.
};

/// Plants a fault. `call` 0 is the next call that can fail. A free that fails still frees.
/// CUB asks some questions once in a process and keeps the answer, even an error, which `mend` cannot reach.
void fail_at(std::size_t call, Fault fault);

/// No more faults, and no remembered error.
void mend();

/// 1 runs all blocks. Above 1, only a spread sample of each launch's blocks runs, and at least one.
/// That is for counting: the results are garbage. It applies to the kernels with `kernel` in their names. Meanwhile
/// fresh allocations hold zeros, not poison.
void run_one_block_in(std::size_t step, const std::string& kernel = "");

/// Device and pinned allocations that have not been freed.
std::size_t live_allocations();

}  // namespace updraft::ptx
