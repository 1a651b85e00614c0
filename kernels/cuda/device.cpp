#include "kernels/cuda/device.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <string>

#include "kernels/backend.hpp"

namespace updraft::kernels::gpu {
namespace {

constexpr std::size_t kQuestionBytes = std::size_t{2} << 20U;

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
  check(cudaMallocHost(&pinned, kAnswerBytes + kQuestionBytes));
  pinned_.reset(static_cast<std::byte*>(pinned));
}

/// What is too large for the pinned buffer is a problem's array, which goes up only once.
void Device::upload_bytes(std::span<const std::byte> bytes, std::byte* place) {
  if (bytes.empty()) return;
  const std::byte* source = bytes.data();
  if (question_bytes_ + bytes.size() <= kQuestionBytes) {
    std::byte* staged = pinned_.get() + kAnswerBytes + question_bytes_;
    std::ranges::copy(bytes, staged);
    question_bytes_ += aligned(bytes.size());
    source = staged;
  }
  check(cudaMemcpyAsync(place, source, bytes.size(), cudaMemcpyHostToDevice, stream()));
}

std::span<const std::byte> Device::download(const void* source, std::size_t bytes) {
  if (bytes > kAnswerBytes) throw DeviceError("one row of this pool is too long for the GPU's buffer");
  check(cudaMemcpyAsync(pinned_.get(), source, bytes, cudaMemcpyDeviceToHost, stream()));
  check(cudaStreamSynchronize(stream()));
  question_bytes_ = 0;
  return {pinned_.get(), bytes};
}

}  // namespace updraft::kernels::gpu
