// The device back end: transfers, batches and the order of launches. It is compiled twice, by nvcc for the GPU and by
// the host compiler for the tests, so everything here has internal linkage.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/system_error.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "kernels/backend.hpp"

#ifdef __CUDACC__
#include "kernels/cuda/launch.cuh"
namespace gpu = updraft::kernels::device;
#else
#include "kernels/cuda/launch_emulated.hpp"
namespace gpu = updraft::kernels::emulated_device;
#endif

namespace updraft::kernels {
namespace {

static_assert(kMaxTop <= gpu::kStripes && kTileSlots % gpu::kStripes == 0);

/// Thrust reports a device's failures as two kinds of exception.
template <class Work>
auto on_device(const Work& work) {
  try {
    return work();
  } catch (const thrust::system_error& error) {
    throw DeviceError(error.what());
  } catch (const std::bad_alloc& error) {
    throw DeviceError(std::string("out of device memory: ") + error.what());
  }
}

/// Device memory that is reused from batch to batch, and only grows.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    try {
      release();
    } catch (const thrust::system_error&) {  // NOLINT(bugprone-empty-catch): a failed device refuses to free, too.
    }
  }

  /// The content is lost.
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      release();
      memory_ = thrust::device_allocator<T>().allocate(count);
      capacity_ = count;
    }
    return memory_.get();
  }

  T* upload(std::span<const T> items) {
    reserve(items.size());
    thrust::copy_n(items.data(), items.size(), memory_);
    return memory_.get();
  }

  void download(std::span<T> items) const { thrust::copy_n(memory_, items.size(), items.data()); }

 private:
  void release() {
    const std::size_t capacity = std::exchange(capacity_, 0);
    if (capacity > 0) thrust::device_allocator<T>().deallocate(memory_, capacity);
  }

  thrust::device_ptr<T> memory_;
  std::size_t capacity_ = 0;
};

/// Room for an array, rounded up so that the next one starts on a line of the device's cache.
template <class T>
std::size_t words_for(const std::vector<T>& array) {
  constexpr std::size_t kAlignment = 256 / sizeof(Word);
  return (array.size() * sizeof(T) / sizeof(Word) / kAlignment + 1) * kAlignment;
}

class DeviceSolver final : public Solver {
 public:
  DeviceSolver(const Problem& problem, std::size_t batch_bytes)
      : batch_bytes_(batch_bytes), registers_(problem.registers), view_(upload(problem)) {
    Word* rows = shared_rows_.reserve(problem.shared_tests.size() * view_.words());
    gpu::vote({problem.shared_tests.size(), view_.stride, registers_}, gpu::SharedTest{view_}, rows);
    view_.shared_rows = rows;
  }

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    const std::size_t words = view_.words();
    in_batches(filters.size(), words * sizeof(Word), offered,
               [&](std::size_t first, std::size_t count, const Word* on_offer) {
                 const gpu::Passes test{view_, filters_.upload(filters.subspan(first, count)), on_offer};
                 gpu::vote({count, view_.stride, registers_}, test, rows_.reserve(count * words));
                 rows_.download(rows.subspan(first * words, count * words));
               });
  }

  void ranks(std::uint32_t call, std::span<double> values) override {
    on_device([&] {
      gpu::for_each({1, view_.slots, registers_}, gpu::RankOfSlot{view_, call, values_.reserve(view_.slots)});
      values_.download(values);
    });
  }

  void top(std::span<const Query> queries, const SlotSet& offered, std::size_t k, std::span<Pick> picks) override {
    const std::size_t most_finalists = k * view_.stride / gpu::kStripes;
    const std::size_t row_bytes = (gpu::kStripes + most_finalists) * sizeof(Ranked);
    in_batches(queries.size(), row_bytes, offered, [&](std::size_t first, std::size_t count, const Word* on_offer) {
      const gpu::TopBatch batch{view_,
                                queries_.upload(queries.subspan(first, count)),
                                on_offer,
                                k,
                                stripe_bests_.reserve(count * gpu::kStripes),
                                finalists_.reserve(count * most_finalists),
                                finalist_counts_.reserve(count),
                                picks_.reserve(count * k)};
      thrust::fill_n(thrust::device_pointer_cast(batch.finalist_counts), count, 0U);
      gpu::for_each({count, gpu::kStripes, registers_}, gpu::BestOfStripe{batch});
      gpu::sort_stripes(count, batch.stripe_bests);
      gpu::for_each({count, most_finalists, registers_}, gpu::GatherFinalists{batch});
      gpu::for_each({count, k, 0}, gpu::PlaceFinalists{batch});
      picks_.download(picks.subspan(first * k, count * k));
    });
  }

 private:
  /// Packs all of the problem's arrays and sends them in one copy.
  ProblemView upload(const Problem& problem) {
    std::size_t total = 0;
    static_cast<void>(view_of(problem, [&](const auto& array) { return total += words_for(array), array.data(); }));
    Word* base = problem_.reserve(total);
    std::vector<Word> packed;
    packed.reserve(total);
    const ProblemView view = view_of(problem, [&](const auto& array) {
      const std::size_t offset = packed.size();
      packed.resize(offset + words_for(array));
      if (!array.empty()) std::memcpy(&packed[offset], array.data(), std::span(array).size_bytes());
      return reinterpret_cast<decltype(array.data())>(base + offset);
    });
    problem_.upload(packed);
    return view;
  }

  template <class Work>
  void in_batches(std::size_t rows, std::size_t row_bytes, const SlotSet& offered, const Work& work) {
    const std::size_t step = batch_bytes_ / (row_bytes + 1) + 1;
    on_device([&] {
      Word* on_offer = offered_.upload(offered.words());
      for (std::size_t first = 0; first < rows; first += step) work(first, std::min(step, rows - first), on_offer);
    });
  }

  std::size_t batch_bytes_;
  std::uint32_t registers_;
  Buffer<Word> problem_;
  ProblemView view_;
  Buffer<Word> shared_rows_;
  Buffer<Word> offered_;
  Buffer<Word> rows_;
  Buffer<FilterId> filters_;
  Buffer<Query> queries_;
  Buffer<double> values_;
  Buffer<Ranked> stripe_bests_;
  Buffer<Ranked> finalists_;
  Buffer<std::uint32_t> finalist_counts_;
  Buffer<Pick> picks_;
};

class DeviceBackend final : public Backend {
 public:
  /// `batch_bytes` bounds the scratch memory of one launch.
  explicit DeviceBackend(std::size_t batch_bytes) : batch_bytes_(batch_bytes) { gpu::start(); }

  [[nodiscard]] std::string_view name() const override { return gpu::kName; }

  std::unique_ptr<Solver> load(const Problem& problem) override {
    return on_device([&] { return std::make_unique<DeviceSolver>(problem, batch_bytes_); });
  }

  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    on_device([&] {
      const auto real = thrust::device_pointer_cast(priorities_.upload(priorities));
      const auto used = thrust::device_pointer_cast(usage_.upload(usage));
      thrust::transform(real, real + std::ssize(priorities), used, real, gpu::Decay{retention});
      priorities_.download(priorities);
    });
  }

 private:
  std::size_t batch_bytes_;
  Buffer<double> priorities_;
  Buffer<double> usage_;
};

}  // namespace
}  // namespace updraft::kernels
