#include "tests/ptx/device.hpp"

#include <cstring>
#include <string>
#include <utility>

#include "tests/ptx/finding.hpp"

namespace updraft::ptx {
namespace {

// No host can use these addresses, so following a device pointer there crashes. None is given out twice, and they lie
// far apart, so a stale or stray pointer finds nothing.
constexpr std::uint64_t kFirstDeviceAddress = std::uint64_t{1} << 58;
constexpr std::uint64_t kAllocationSpacing = 2 * kDeviceBytes;

/// Each host thread has its own last error. One from before the latest mend is void.
struct LastError {
  cudaError_t error = cudaSuccess;
  std::size_t mends = 0;
};
thread_local LastError last_error_here;

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

bool is_on_device(const void* pointer) { return address_of(pointer) >= kFirstDeviceAddress; }

/// Never destroyed, since the destructors of other statics may free memory.
Device& the_device() {
  static auto* device = new Device;
  return *device;
}

}  // namespace

Device::Locked::Locked() : device_(the_device()), lock_(device_.mutex_) {}

cudaError_t Device::begin_call() {
  ++counts_.calls;
  if (plan_ && plan_->calls_left-- == 0) {
    is_dead_ |= plan_->fault == Fault::kLasting;
    plan_.reset();
    if (!is_dead_) return remember(cudaErrorUnknown);
    queue_.clear();
  }
  return is_dead_ ? cudaErrorIllegalAddress : cudaSuccess;
}

cudaError_t Device::remember(cudaError_t error) const {
  last_error_here = {error, mends_};
  return error;
}

cudaError_t Device::last_error() const {
  if (is_dead_) return cudaErrorIllegalAddress;
  return last_error_here.mends == mends_ ? last_error_here.error : cudaSuccess;
}

void Device::forget_last_error() { last_error_here = {}; }

void Device::register_kernel(const void* stub, const void* fat_binary, const char* mangled_name) {
  kernels_[stub] = {fat_binary, mangled_name, nullptr};
}

Kernel& Device::kernel(const void* stub) {
  const auto found = kernels_.find(stub);
  if (found == kernels_.end()) report("the function is not a kernel");
  Registration& entry = found->second;
  if (!entry.kernel) entry.kernel = std::make_unique<Kernel>(entry.fat_binary, entry.mangled_name);
  return *entry.kernel;
}

cudaError_t Device::allocate(void** pointer, std::size_t bytes, Side side) {
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  if (bytes > kDeviceBytes) return remember(cudaErrorMemoryAllocation);
  ++counts_.allocations;
  Region region;
  region.name = side == Side::kDevice ? "a device allocation" : "a pinned allocation";
  region.size = bytes;
  // What a sample leaves unwritten is read all the same, and as a count or an index zero does the least harm.
  region.bytes.assign(bytes, step_ == 1 ? kPoison : std::byte{0});
  region.address = side == Side::kDevice ? kFirstDeviceAddress + allocations_ever_++ * kAllocationSpacing
                                         : address_of(region.bytes.data());
  *pointer = std::bit_cast<void*>(region.address);
  heap_[address_of(*pointer)] = std::move(region);
  return cudaSuccess;
}

void Device::release(void* pointer, Side side) {
  if (pointer == nullptr) return;
  drain();
  if (is_on_device(pointer) != (side == Side::kDevice) || heap_.erase(address_of(pointer)) == 0)
    report("free of what is not a live allocation of that kind");
}

std::byte* Device::bytes_at(const void* pointer, std::size_t bytes, bool on_device) {
  if (is_on_device(pointer) != on_device) report("copy or fill with a pointer to the wrong side of the bus");
  Region* region = allocation_at(heap_, address_of(pointer));
  if (region == nullptr && !on_device) return nullptr;
  if (region == nullptr) report("copy or fill out of bounds, in no allocation");
  const std::size_t offset = address_of(pointer) - region->address;
  if (bytes > region->size - offset) {
    report("copy or fill out of bounds: " + std::to_string(bytes) + " bytes from byte " + std::to_string(offset) +
           " of " + std::string(region->name) + ", which has " + std::to_string(region->size));
  }
  return region->bytes.data() + offset;
}

void Device::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (bytes == 0) return;
  const bool infer = kind == cudaMemcpyDefault;
  const bool within = kind == cudaMemcpyDeviceToDevice;
  const bool to_device = infer ? is_on_device(to) : within || kind == cudaMemcpyHostToDevice;
  const bool from_device = infer ? is_on_device(from) : within || kind == cudaMemcpyDeviceToHost;
  if (to_device && !from_device) counts_.bytes_uploaded += bytes;
  if (from_device && !to_device) counts_.bytes_downloaded += bytes;

  std::byte* target = bytes_at(to, bytes, to_device);
  const std::byte* source = bytes_at(from, bytes, from_device);
  if (target == nullptr) {
    wait();
    std::memcpy(to, source != nullptr ? source : from, bytes);
  } else if (source == nullptr) {
    const auto* pageable = static_cast<const std::byte*>(from);
    queue_.emplace_back(
        [=, staged = std::vector(pageable, pageable + bytes)] { std::memcpy(target, staged.data(), bytes); });
  } else {
    if (target < source + bytes && source < target + bytes) report("copy between ranges that overlap");
    queue_.emplace_back([=] { std::memcpy(target, source, bytes); });
  }
}

void Device::fill(void* to, int value, std::size_t bytes) {
  if (bytes != 0) queue_.emplace_back([=, target = bytes_at(to, bytes, true)] { std::memset(target, value, bytes); });
}

void Device::launch(const void* stub, const Shape& shape, void* const* arguments) {
  Kernel& launched = kernel(stub);
  launched.check_limits(shape);
  const std::size_t step = launched.name().find(sampled_kernel_) != std::string::npos ? step_ : 1;
  queue_.emplace_back([this, &launched, shape, step, copied = launched.copy_arguments(arguments)] {
    const std::uint64_t instructions = launched.run(shape, copied, step, heap_, clock_);
    counts_.launches.push_back({launched.name(), shape.block_count(), instructions});
  });
}

void Device::wait() {
  ++counts_.waits;
  drain();
}

void Device::drain() {
  for (const auto& work : std::exchange(queue_, {})) work();
}

Counts Device::take_counts() {
  drain();
  return std::exchange(counts_, {});
}

void Device::fail_at(std::size_t call, Fault fault) { plan_ = {call, fault}; }

void Device::mend() {
  plan_.reset();
  is_dead_ = false;
  ++mends_;
}

void Device::run_one_block_in(std::size_t step, const std::string& kernel) {
  step_ = step == 0 ? 1 : step;
  sampled_kernel_ = kernel;
}

Counts take_counts() { return Device::Locked()->take_counts(); }
void fail_at(std::size_t call, Fault fault) { Device::Locked()->fail_at(call, fault); }
void mend() { Device::Locked()->mend(); }
void run_one_block_in(std::size_t step, const std::string& kernel) { Device::Locked()->run_one_block_in(step, kernel); }
std::size_t live_allocations() { return Device::Locked()->live_allocations(); }

}  // namespace updraft::ptx
