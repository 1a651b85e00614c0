#include "tests/ptx/kernel.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "tests/ptx/finding.hpp"
#include "tests/ptx/parser.hpp"

namespace updraft::ptx {
namespace {

std::string demangle(const char* mangled) {
  char* readable = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
  std::string name = readable != nullptr ? readable : mangled;
  std::free(readable);
  return name;
}

/// Cuts the blocks into `samples` shares, and picks from one. A fixed place in each share could fall in step with
/// the grid's width, and see one column only.
std::size_t sampled_block(std::size_t index, std::size_t samples, std::size_t blocks) {
  const std::size_t first = index * blocks / samples;
  const std::size_t share = (index + 1) * blocks / samples - first;
  return first + (index * 0x9E3779B97F4A7C15 >> 32) % share;
}

}  // namespace

Kernel::Kernel(const void* fat_binary, const char* mangled_name) : name_(demangle(mangled_name)) {
  try {
    program_ = parse(ptx_in(fat_binary), mangled_name);
  } catch (const Finding& finding) {
    report(finding.what() + ("\n  in " + name_));
  }
  most_dynamic_shared_bytes_ = kDefaultSharedBytes - static_shared_bytes();
  for (const Variable& variable : program_.variables) {
    Region& region = variables_.emplace_back();
    region.name = variable.size == 0 ? "dynamic shared memory" : variable.name;
    region.space = variable.space;
    region.is_writable = variable.space == Space::kShared || variable.space == Space::kLocal;
    region.address = variable.address;
    region.size = variable.size;
    region.bytes = variable.initial;
    region.bytes.resize(variable.size);
  }
}

std::size_t Kernel::static_shared_bytes() const {
  std::size_t bytes = 0;
  for (const Variable& variable : program_.variables) bytes += variable.space == Space::kShared ? variable.size : 0;
  return bytes;
}

void Kernel::allow_dynamic_shared(std::size_t bytes) {
  if (bytes > kMostSharedBytes - static_shared_bytes())
    report("the device cannot allow " + std::to_string(bytes) + " bytes of dynamic shared memory\n  in " + name_);
  most_dynamic_shared_bytes_ = bytes;
}

void Kernel::check_limits(const Shape& shape) const {
  const auto check = [&](const std::string& what, std::size_t value, std::size_t least, std::size_t most) {
    if (value >= least && value <= most) return;
    report("launch with " + std::to_string(value) + ' ' + what + ", where " + std::to_string(least) + " to " +
           std::to_string(most) + " are allowed\n  in " + name_);
  };
  check("blocks along x", shape.blocks[0], 1, 0x7FFFFFFF);
  check("blocks along y", shape.blocks[1], 1, 0xFFFF);
  check("blocks along z", shape.blocks[2], 1, 1);
  check("threads along x", shape.threads[0], 1, program_.most_threads);
  check("threads along y and z", std::size_t{shape.threads[1]} * shape.threads[2], 1, 1);
  check("bytes of dynamic shared memory", shape.dynamic_shared_bytes, 0, most_dynamic_shared_bytes_);
}

Arguments Kernel::copy_arguments(void* const* pointers) const {
  Arguments arguments;
  for (const Variable& variable : program_.variables) {
    if (variable.space != Space::kParam) break;
    const auto* bytes = static_cast<const std::byte*>(pointers[arguments.size()]);
    arguments.emplace_back(bytes, bytes + variable.size);
  }
  return arguments;
}

std::uint64_t Kernel::run(const Shape& shape, const Arguments& arguments, std::size_t step, Heap& heap, Clock& clock) {
  set_up_variables(shape, arguments);
  clock.begin_launch();
  const std::size_t blocks = shape.block_count();
  const std::size_t samples = (blocks - 1) / step + 1;
  std::uint64_t instructions = 0;
  // Backwards, so that relying on the order of blocks shows.
  for (std::size_t index = samples; index-- > 0;)
    instructions += run_block(shape, sampled_block(index, samples, blocks), {heap, variables_, clock});
  return static_cast<std::uint64_t>(__uint128_t{instructions} * blocks / samples);
}

void Kernel::set_up_variables(const Shape& shape, const Arguments& arguments) {
  for (std::size_t index = 0; index < variables_.size(); ++index) {
    Region& region = variables_[index];
    if (program_.variables[index].size == 0) region.size = shape.dynamic_shared_bytes;
    if (region.space == Space::kParam) region.bytes = arguments[index];
    region.bytes.resize(region.size * (region.space == Space::kLocal ? shape.threads[0] : 1));
  }
}

std::unique_ptr<Warp> Kernel::start_warp(const Shape& shape, std::size_t block, unsigned first_thread) {
  if (spare_warps_.empty()) spare_warps_.push_back(std::make_unique<Warp>(program_));
  std::unique_ptr<Warp> warp = std::move(spare_warps_.back());
  spare_warps_.pop_back();
  warp->start(first_thread, std::min(kLanes, shape.threads[0] - first_thread));
  warp->set(kBlockX, block % shape.blocks[0]);
  warp->set(kBlockY, block / shape.blocks[0]);
  warp->set(kBlocksX, shape.blocks[0]);
  warp->set(kBlocksY, shape.blocks[1]);
  warp->set(kThreadsX, shape.threads[0]);
  return warp;
}

// A barrier does not wait for a warp that has exited as a whole.
std::uint64_t Kernel::run_block(const Shape& shape, std::size_t block, const Memory& memory) {
  for (Region& region : variables_)
    if (region.is_writable) std::ranges::fill(region.bytes, kPoison);
  std::uint64_t instructions = 0;
  std::vector<std::unique_ptr<Warp>> at_barrier;
  const auto take_turn = [&](std::unique_ptr<Warp> warp) {
    try {
      memory.clock.begin_turn();
      instructions += warp->run(memory);
      if (!warp->has_exited() && !at_barrier.empty() && &at_barrier.front()->stopped_at() != &warp->stopped_at())
        throw Finding("divergent barrier: an earlier warp waits at another one");
    } catch (const Finding& finding) {
      report(finding.what() + ("\n  at " + std::string(warp->stopped_at().text)) + "\n  in thread " +
             std::to_string(warp->first_thread() + finding.lane) + " of block (" +
             std::to_string(block % shape.blocks[0]) + ", " + std::to_string(block / shape.blocks[0]) + ") of " +
             name_);
    }
    (warp->has_exited() ? spare_warps_ : at_barrier).push_back(std::move(warp));
  };

  memory.clock.begin_block();
  for (unsigned thread = 0; thread < shape.threads[0]; thread += kLanes) take_turn(start_warp(shape, block, thread));
  while (!at_barrier.empty()) {
    memory.clock.pass_block_barrier();
    for (std::unique_ptr<Warp>& warp : std::exchange(at_barrier, {})) take_turn(std::move(warp));
  }
  return instructions;
}

}  // namespace updraft::ptx
