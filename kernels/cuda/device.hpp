// The GPU's stream and memory. Every failure is a `DeviceError`, and no destructor throws.
#pragma once

#include <driver_types.h>

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

namespace updraft::kernels::gpu {

void check(cudaError_t status);

/// Each array in a buffer starts on a line of the device's cache.
[[nodiscard]] constexpr std::size_t aligned(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

/// Device memory that is used again from call to call, and only grows.
class Buffer {
 public:
  /// The content is lost if it has to grow.
  template <class T = std::byte>
  T* reserve(std::size_t count) {
    return static_cast<T*>(reserve_bytes(count * sizeof(T)));
  }

 private:
  struct Free {
    void operator()(void* memory) const;
  };

  void* reserve_bytes(std::size_t bytes);

  std::unique_ptr<void, Free> memory_;
  std::size_t capacity_ = 0;
};

/// The buffers of the call in hand.
struct Scratch {
  Buffer questions;
  Buffer answers;
  Buffer part;
  Buffer registers;
  Buffer finalists;
  Buffer finalist_counts;
};

/// One caller at a time.
class Device {
 public:
  /// The answers of one wait must fit in this. Pinning is slow, so it is done once, at the start.
  static constexpr std::size_t kAnswerBytes = std::size_t{16} << 20U;

  Device();

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] std::size_t multiprocessors() const { return multiprocessors_; }
  /// The most that a block can be given.
  [[nodiscard]] std::size_t shared_bytes() const { return shared_bytes_; }
  [[nodiscard]] Scratch& scratch() { return scratch_; }

  /// Copies `items` to `place`, and moves that on. The items are free again when this returns.
  template <class T>
  const T* upload(std::span<const T> items, std::byte*& place) {
    upload_bytes(std::as_bytes(items), place);
    return reinterpret_cast<const T*>(std::exchange(place, place + aligned(items.size_bytes())));
  }

  /// Waits for all that has been launched. The bytes live until the next call.
  [[nodiscard]] std::span<const std::byte> download(const void* source, std::size_t bytes);

 private:
  struct Release {
    void operator()(cudaStream_t stream) const;
    void operator()(std::byte* pinned) const;
  };

  void upload_bytes(std::span<const std::byte> bytes, std::byte* place);

  std::size_t multiprocessors_ = 0;
  std::size_t shared_bytes_ = 0;
  std::unique_ptr<CUstream_st, Release> stream_;
  std::unique_ptr<std::byte, Release> pinned_;  // For the answers, and then the questions.
  std::size_t question_bytes_ = 0;              // On their way since the last wait.
  Scratch scratch_;
};

}  // namespace updraft::kernels::gpu
