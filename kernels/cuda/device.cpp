#include "kernels/cuda/device.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <string>

#include "kernels/backend.hpp"

namespace updraft::kernels::gpu {
namespace {

/// CUDA remembers an error until it is asked for it, and would blame the next launch.
void forget_error() { static_cast<void>(cudaGetLastError()); }

/// A failed device refuses to release things too, and the next call that matters will say so.
void ignore(cudaError_t status) {
  if (status != cudaSuccess) forget_error();
}

std::size_t attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return static_cast<std::size_t>(value);
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  forget_error();
  throw DeviceError(std::string("CUDA: ") + cudaGetErrorString(status));
}

void Buffer::Free::operator()(void* memory) const { ignore(cudaFree(memory)); }

void* Buffer::reserve_bytes(std::size_t bytes) {
  if (memory_ && bytes <= capacity_) return memory_.get();
  capacity_ = std::max(bytes, memory_ ? 2 * capacity_ : 0);
  memory_.reset();
  void* memory = nullptr;
  check(cudaMalloc(&memory, capacity_));
  memory_.reset(memory);
  return memory;
}

void Device::Release::operator()(cudaStream_t stream) const { ignore(cudaStreamDestroy(stream)); }
void Device::Release::operator()(std::byte* pinned) const { ignore(cudaFreeHost(pinned)); }

Device::Device() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  if (driver == 0) throw NoDriver("CUDA: this machine has no NVIDIA driver");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream);
  multiprocessors_ = attribute(cudaDevAttrMultiProcessorCount);
  shared_bytes_ = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, kPinnedBytes));
  pinned_.reset(static_cast<std::byte*>(pinned));
}

void Device::upload_bytes(std::span<const std::byte> bytes, std::byte* place) const {
  if (!bytes.empty()) check(cudaMemcpyAsync(place, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream()));
}

std::span<const std::byte> Device::download(const void* source, std::size_t bytes) {
  if (bytes > kPinnedBytes) throw DeviceError("one row of this pool is too long for the GPU's buffer");
  check(cudaMemcpyAsync(pinned_.get(), source, bytes, cudaMemcpyDeviceToHost, stream()));
  check(cudaStreamSynchronize(stream()));
  return {pinned_.get(), bytes};
}

}  // namespace updraft::kernels::gpu
