// Runs a launch: its blocks one after another, and each block's warps from barrier to barrier.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/ptx/memory.hpp"
#include "tests/ptx/program.hpp"
#include "tests/ptx/warp.hpp"

namespace updraft::ptx {

/// What a block may have of shared memory, static and dynamic together: unasked, and at most.
inline constexpr std::size_t kDefaultSharedBytes = std::size_t{48} * 1024;
inline constexpr std::size_t kMostSharedBytes = std::size_t{64} * 1024;

struct Shape {
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  std::size_t dynamic_shared_bytes;

  [[nodiscard]] std::size_t block_count() const { return std::size_t{blocks[0]} * blocks[1]; }
};

/// The bytes of each parameter.
using Arguments = std::vector<std::vector<std::byte>>;

/// Reports its findings, with its name.
class Kernel {
 public:
  Kernel(const void* fat_binary, const char* mangled_name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] unsigned most_threads() const { return program_.most_threads; }
  [[nodiscard]] std::size_t static_shared_bytes() const;

  void allow_dynamic_shared(std::size_t bytes);
  void check_limits(const Shape& shape) const;

  /// Copies what `cudaLaunchKernel` is pointed to.
  [[nodiscard]] Arguments copy_arguments(void* const* pointers) const;

  /// Runs one block in `step`, and returns the warp instructions that all blocks would take.
  std::uint64_t run(const Shape& shape, const Arguments& arguments, std::size_t step, Heap& heap, Clock& clock);

 private:
  void set_up_variables(const Shape& shape, const Arguments& arguments);
  std::uint64_t run_block(const Shape& shape, std::size_t block, const Memory& memory);
  std::unique_ptr<Warp> start_warp(const Shape& shape, std::size_t block, unsigned first_thread);

  std::string name_;
  Program program_;
  std::size_t most_dynamic_shared_bytes_ = 0;
  std::vector<Region> variables_;
  std::vector<std::unique_ptr<Warp>> spare_warps_;  ///< The last to exit goes first, while its registers are cached.
};

}  // namespace updraft::ptx
