// The state behind the runtime's entry points: allocations, queued work, planted faults and counts.
#pragma once

#include <driver_types.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "tests/ptx/control.hpp"
#include "tests/ptx/kernel.hpp"
#include "tests/ptx/memory.hpp"

namespace updraft::ptx {

inline constexpr std::size_t kDeviceBytes = std::size_t{16} << 30;

/// Work is done as late as CUDA allows, when the host next waits. So reading a result too early shows, and so does
/// reusing pinned memory that is still to be uploaded. All streams share one queue.
class Device {
 public:
  /// The one device, locked for as long as this lives.
  class Locked {
   public:
    Locked();
    Device* operator->() const { return &device_; }

   private:
    Device& device_;
    std::scoped_lock<std::mutex> lock_;
  };

  /// Counts a call that can fail, and returns its planted fault if it has one.
  cudaError_t begin_call();
  /// This thread's last error, as `cudaPeekAtLastError` gives it.
  [[nodiscard]] cudaError_t last_error() const;
  static void forget_last_error();

  void register_kernel(const void* stub, const void* fat_binary, const char* mangled_name);
  /// Parses the kernel when it is first asked for.
  Kernel& kernel(const void* stub);

  enum class Side { kDevice, kPinned };
  cudaError_t allocate(void** pointer, std::size_t bytes, Side side);
  /// Does the queued work first, as CUDA does.
  void release(void* pointer, Side side);

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
  void fill(void* to, int value, std::size_t bytes);
  void launch(const void* stub, const Shape& shape, void* const* arguments);
  void wait();

  // As in control.hpp.
  Counts take_counts();
  void fail_at(std::size_t call, Fault fault);
  void mend();
  void run_one_block_in(std::size_t step, const std::string& kernel);
  [[nodiscard]] std::size_t live_allocations() const { return heap_.size(); }

 private:
  struct Registration {
    const void* fat_binary;
    const char* mangled_name;
    std::unique_ptr<Kernel> kernel;
  };

  struct Plan {
    std::size_t calls_left;
    Fault fault;
  };

  cudaError_t remember(cudaError_t error) const;
  /// Where the bytes of an allocation are kept. Null for pageable memory.
  std::byte* bytes_at(const void* pointer, std::size_t bytes, bool on_device);
  void drain();

  std::mutex mutex_;
  std::map<const void*, Registration> kernels_;
  Heap heap_;
  std::uint64_t allocations_ever_ = 0;
  Clock clock_;
  std::vector<std::function<void()>> queue_;
  std::size_t step_ = 1;
  std::string sampled_kernel_;
  Counts counts_{};
  std::optional<Plan> plan_;
  bool is_dead_ = false;
  std::size_t mends_ = 0;
};

}  // namespace updraft::ptx
