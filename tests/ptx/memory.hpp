// The memory that kernels see, and the checks on each access to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "tests/ptx/program.hpp"
#include "tests/ptx/races.hpp"

namespace updraft::ptx {

/// What fresh memory holds. As an index it is out of bounds, and as a flag it is not false.
inline constexpr std::byte kPoison{0xA5};

/// An allocation, or a variable of a kernel.
struct Region {
  std::string_view name;
  Space space = Space::kGlobal;
  bool is_writable = true;
  std::uint64_t address = 0;  ///< Generic.
  std::size_t size = 0;
  std::vector<std::byte> bytes;  ///< For local memory, `size` of them for each thread.
  Shadow shadow;
};

/// The allocations, by address.
using Heap = std::map<std::uint64_t, Region>;

/// The allocation that `address` points into or just past, or null.
Region* allocation_at(Heap& heap, std::uint64_t address);

/// What one launch can reach.
struct Memory {
  Heap& heap;
  std::vector<Region>& variables;  ///< One for each of the program's.
  Clock& clock;

  /// Runs a load, a store or an atomic for the `lanes` of the warp that begins at `first_thread`.
  /// Throws a `Finding` if it is out of bounds, misaligned or in a race.
  void access(const Instruction& instruction, Lanes* registers, Mask lanes, unsigned first_thread) const;
};

}  // namespace updraft::ptx
