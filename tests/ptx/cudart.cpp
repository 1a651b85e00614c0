// The entry points of libcudart that Updraft, Thrust and nvcc's own stubs call.
// If the linker finds these defined twice, the code needs one that is missing here, and has pulled in the real library.
#include <cuda_runtime_api.h>

#include <string>
#include <string_view>
#include <vector>

#include "tests/ptx/device.hpp"
#include "tests/ptx/finding.hpp"

namespace {

using updraft::ptx::Device;
namespace ptx = updraft::ptx;

constexpr int kMultiprocessors = 132;
constexpr int kMajor = 7;
constexpr int kMinor = 5;
constexpr int kMostThreads = 1024;

/// What stands between `<<<` and `>>>`, on its way to the kernel's stub.
struct Configuration {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};
thread_local std::vector<Configuration> configurations;

/// Does the work of a call that can fail, unless it does.
template <class Work>
cudaError_t call(Work work) {
  const Device::Locked device;
  const cudaError_t error = device->begin_call();
  if (error == cudaSuccess) work(device);
  return error;
}

template <class T>
cudaError_t answer(T* out, const T& value) {
  return call([&](const Device::Locked&) { *out = value; });
}

cudaError_t allocate(void** pointer, std::size_t bytes, Device::Side side) {
  const Device::Locked device;
  const cudaError_t error = device->begin_call();
  return error != cudaSuccess ? error : device->allocate(pointer, bytes, side);
}

/// Frees even if the call fails, so that only what was never handed back counts as a leak.
cudaError_t release(void* pointer, Device::Side side) {
  const Device::Locked device;
  const cudaError_t error = device->begin_call();
  device->release(pointer, side);
  return error;
}

int value_of(cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount: return kMultiprocessors;
    case cudaDevAttrComputeCapabilityMajor: return kMajor;
    case cudaDevAttrComputeCapabilityMinor: return kMinor;
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxThreadsPerMultiProcessor: return kMostThreads;
    case cudaDevAttrMaxSharedMemoryPerBlock: return ptx::kDefaultSharedBytes;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return ptx::kMostSharedBytes;
    default: ptx::report("the stand-in does not know device attribute " + std::to_string(attribute));
  }
}

}  // namespace

// The names are NVIDIA's.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, readability-inconsistent-declaration-*)
extern "C" {

void** __cudaRegisterFatBinary(void* fat_binary) { return static_cast<void**>(fat_binary); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterVar(void**, char*, char*, const char*, int, std::size_t, int, int) {}

void __cudaRegisterFunction(void** fat_binary, const char* stub, char*, const char* name, int, uint3*, uint3*, dim3*,
                            dim3*, int*) {
  Device::Locked()->register_kernel(stub, static_cast<const void*>(fat_binary), name);
}

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, std::size_t shared_bytes, cudaStream_t stream) {
  configurations.push_back({blocks, threads, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* blocks, dim3* threads, std::size_t* shared_bytes, void* stream) {
  const Configuration last = configurations.back();
  configurations.pop_back();
  *blocks = last.blocks;
  *threads = last.threads;
  *shared_bytes = last.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = last.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 blocks, dim3 threads, void** arguments, std::size_t shared_bytes,
                             cudaStream_t) {
  const ptx::Shape shape{{blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, shared_bytes};
  return call([&](const Device::Locked& device) { device->launch(stub, shape, arguments); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub, void** arguments) {
  return cudaLaunchKernel(stub, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
}

// nvcc 13 launches through a handle, for which the stub's address serves.
cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 blocks, dim3 threads, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, blocks, threads, arguments, shared_bytes, stream);
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int* index) { return answer(index, 0); }

cudaError_t cudaSetDevice(int index) {
  return call([&](const Device::Locked&) {
    if (index != 0) ptx::report("there is no device " + std::to_string(index));
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  return answer(value, value_of(attribute));
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* out, int) {
  cudaDeviceProp properties{};
  std::string_view("PTX interpreter, not a GPU").copy(properties.name, sizeof(properties.name));
  properties.major = kMajor;
  properties.minor = kMinor;
  properties.multiProcessorCount = kMultiprocessors;
  properties.warpSize = ptx::kLanes;
  properties.maxThreadsPerBlock = properties.maxThreadsPerMultiProcessor = kMostThreads;
  properties.totalGlobalMem = ptx::kDeviceBytes;
  properties.sharedMemPerBlock = ptx::kDefaultSharedBytes;
  properties.sharedMemPerBlockOptin = properties.sharedMemPerMultiprocessor = ptx::kMostSharedBytes;
  return answer(out, properties);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return call([&](const Device::Locked& device) {
    const ptx::Kernel& kernel = device->kernel(stub);
    *attributes = {};
    attributes->ptxVersion = attributes->binaryVersion = 10 * kMajor + kMinor;
    attributes->maxThreadsPerBlock = static_cast<int>(kernel.most_threads());
    attributes->sharedSizeBytes = kernel.static_shared_bytes();
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return call([&](const Device::Locked& device) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
      device->kernel(stub).allow_dynamic_shared(static_cast<std::size_t>(value));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int threads, std::size_t,
                                                                   unsigned) {
  return answer(blocks, kMostThreads / threads);
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) { return allocate(pointer, bytes, Device::Side::kDevice); }
cudaError_t cudaFree(void* pointer) { return release(pointer, Device::Side::kDevice); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer, Device::Side::kPinned); }

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return allocate(pointer, bytes, Device::Side::kPinned);
}

// The typed overload of `cudaMallocHost` calls this.
cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned) { return cudaMallocHost(pointer, bytes); }

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t) {
  return call([&](const Device::Locked& device) { device->copy(to, from, bytes, kind); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t) {
  return call([&](const Device::Locked& device) { device->fill(to, value, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return answer(stream, cudaStreamPerThread); }

cudaError_t cudaStreamDestroy(cudaStream_t) { return Device::Locked()->begin_call(); }

// A wait that fails leaves nothing in flight either.
cudaError_t cudaStreamSynchronize(cudaStream_t) {
  const Device::Locked device;
  const cudaError_t error = device->begin_call();
  device->wait();
  return error;
}

cudaError_t cudaPeekAtLastError() { return Device::Locked()->last_error(); }

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  Device::forget_last_error();
  return error;
}

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return "cudaSuccess";
    case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case cudaErrorIllegalAddress: return "cudaErrorIllegalAddress";
    default: return "cudaErrorUnknown";
  }
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorIllegalAddress: return "an illegal memory access was encountered";
    default: return "unknown error";
  }
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, readability-inconsistent-declaration-*)
