#include "kernels/cuda/cuda_backend.hpp"

#include <algorithm>
#include <mutex>

#include "kernels/cuda/launches.hpp"

namespace updraft::kernels {
namespace {

using gpu::aligned;
using gpu::Device;

/// What a back end's solvers share.
struct Gpu {
  std::mutex mutex;
  Device device;
  gpu::Buffer spare;  ///< That of the last problem, for the next.
};

/// Calls `work(first, count)` for as many rows at a time as one wait can bring back.
template <class Work>
void in_downloads(std::size_t rows, std::size_t row_bytes, const Work& work) {
  const std::size_t step = std::max<std::size_t>(Device::kAnswerBytes / row_bytes, 1);
  for (std::size_t first = 0; first < rows; first += step) work(first, std::min(step, rows - first));
}

/// Fills `items` from the front of `bytes`, and returns the rest.
template <class T>
std::span<const std::byte> take(std::span<const std::byte> bytes, std::span<T> items) {
  std::ranges::copy(bytes.first(items.size_bytes()), std::as_writable_bytes(items).begin());
  return bytes.subspan(items.size_bytes());
}

template <class... Arrays>
std::size_t room_for(const Arrays&... arrays) {
  return (aligned(std::span(arrays).size_bytes()) + ...);
}

const std::uint8_t* bytes_of(const Word* words) { return reinterpret_cast<const std::uint8_t*>(words); }

class DeviceSolver final : public Solver {
 public:
  DeviceSolver(Gpu& gpu, const Problem& problem) : gpu_(gpu), device_(gpu.device), problem_(problem) {
    const gpu::Steps steps = gpu::steps_of(problem);
    const std::scoped_lock lock(gpu_.mutex);
    memory_ = std::move(gpu_.spare);
    std::byte* place =
        memory_.reserve(room_for(steps.steps, steps.programs, problem.scalars, problem.tables, problem.calls,
                                 problem.shared_tests, problem.shared_uses, problem.filters, problem.columns) +
                        room_for_tiles(problem.slots));
    const auto upload = [&](const auto& array) { return device_.upload(std::span(array), place); };
    code_ = {upload(steps.steps),         upload(steps.programs),  upload(problem.scalars),
             upload(problem.tables),      upload(problem.calls),   upload(problem.shared_tests),
             upload(problem.shared_uses), upload(problem.filters), steps.registers};
    columns_ = {upload(problem.columns), problem.column_count(), padded(problem.slots)};
    whole_ = gather(problem.slots, nullptr, place);
  }
  DeviceSolver(const DeviceSolver&) = delete;
  DeviceSolver& operator=(const DeviceSolver&) = delete;
  ~DeviceSolver() override {
    const std::scoped_lock lock(gpu_.mutex);
    gpu_.spare = std::move(memory_);
  }

  [[nodiscard]] BatchSize batch_size() const override { return {1024, 16384, 16}; }

  void refresh() override {
    const std::scoped_lock lock(gpu_.mutex);
    for (const std::uint32_t scalar : problem_.moving_scalars)
      overwrite(code_.scalars + scalar, std::span(problem_.scalars).subspan(scalar, 1));
    for (const std::uint32_t column : problem_.moving_columns) {
      const std::size_t first = column * columns_.stride;
      overwrite(columns_.values + first, std::span(problem_.columns).subspan(first, problem_.slots));
    }
    if (!problem_.moving_columns.empty()) launch_gather(device_, code_, columns_, 0, whole_, problem_.slots);
  }

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    const std::scoped_lock lock(gpu_.mutex);
    std::byte* place = device_.scratch().questions.reserve(room_for(filters, offered.words()));
    const FilterId* asked = device_.upload(filters, place);
    const Word* on_offer = device_.upload(offered.words(), place);
    const std::size_t words = problem_.words();
    in_downloads(filters.size(), whole_.row_bytes(), [&](std::size_t first, std::size_t count) {
      auto* answers = device_.scratch().answers.reserve<std::uint8_t>(count * whole_.row_bytes());
      launch_match(device_, code_, whole_,
                   {asked + first, static_cast<std::uint32_t>(count), bytes_of(on_offer), answers});
      take(device_.download(answers, count * whole_.row_bytes()), rows.subspan(first * words, count * words));
    });
  }

  void ranks(std::uint32_t call, std::span<double> values) override {
    const std::scoped_lock lock(gpu_.mutex);
    auto* answers = device_.scratch().answers.reserve<double>(whole_.places());
    launch_ranks(device_, code_, whole_, call, answers);
    in_downloads(values.size(), sizeof(double), [&](std::size_t first, std::size_t count) {
      take(device_.download(answers + first, count * sizeof(double)), values.subspan(first, count));
    });
  }

  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) override {
    if (queries.empty()) return;
    const std::scoped_lock lock(gpu_.mutex);
    std::byte* place = device_.scratch().questions.reserve(room_for(queries, offered.words()));
    const Query* asked = device_.upload(queries, place);
    const std::size_t slots = offered.size();
    const bool gathers = repays_gathering(queries.size(), slots);
    const gpu::Tiles tiles = gathers ? gather_part(offered, slots) : whole_;
    const Word* on_offer = device_.upload((gathers ? SlotSet::all(slots) : offered).words(), place);
    const std::uint32_t most_keys =
        std::ranges::max(queries, {}, [](const Query& q) { return q.keys.count; }).keys.count;

    const std::size_t row_bytes = lists.k * (sizeof(std::uint32_t) + (lists.keys.empty() ? 0 : sizeof(double)));
    in_downloads(queries.size(), row_bytes, [&](std::size_t first, std::size_t count) {
      const Lists part = lists.of_rows(first, count);
      std::byte* answers = device_.scratch().answers.reserve(count * row_bytes);
      launch_top(device_, code_, tiles,
                 {asked + first, static_cast<std::uint32_t>(count), most_keys, static_cast<std::uint32_t>(lists.k),
                  bytes_of(on_offer), reinterpret_cast<std::uint32_t*>(answers + part.keys.size_bytes()),
                  part.keys.empty() ? nullptr : reinterpret_cast<double*>(answers)});
      take(take(device_.download(answers, count * row_bytes), part.keys), part.slots);
    });
  }

 private:
  /// `old` lies in `memory_`.
  void overwrite(const double* old, std::span<const double> values) {
    std::byte* start = memory_.reserve(0);
    std::byte* place = start + (reinterpret_cast<const std::byte*>(old) - start);
    device_.upload(values, place);
  }

  [[nodiscard]] std::size_t room_for_tiles(std::size_t slots) const {
    return problem_.column_count() * padded(slots) * sizeof(double) + problem_.shared_tests.size() * padded(slots) / 8;
  }

  /// `which` is null for all slots.
  gpu::Tiles gather(std::size_t slots, const std::uint32_t* which, std::byte* place) {
    auto* columns = reinterpret_cast<double*>(place);
    const gpu::Tiles tiles{static_cast<std::uint32_t>(padded(slots) / gpu::kWarpSlots),
                           static_cast<std::uint32_t>(columns_.count), columns,
                           reinterpret_cast<std::uint8_t*>(columns + columns_.count * padded(slots)), which};
    launch_gather(device_, code_, columns_, problem_.shared_tests.size(), tiles, slots);
    return tiles;
  }

  /// Gathering costs about a row for each column and each shared test, and a few launches.
  [[nodiscard]] bool repays_gathering(std::size_t rows, std::size_t slots) const {
    constexpr std::size_t kRowsForLaunches = 32;
    return slots > 0 && rows * (padded(problem_.slots) - padded(slots)) >
                            (columns_.count + problem_.shared_tests.size() + kRowsForLaunches) * padded(slots);
  }

  gpu::Tiles gather_part(const SlotSet& offered, std::size_t count) {
    std::vector<std::uint32_t> slots;
    slots.reserve(count);
    offered.for_each([&](std::uint32_t slot) { slots.push_back(slot); });
    std::byte* place = device_.scratch().part.reserve(room_for(slots) + room_for_tiles(count));
    const auto* which = device_.upload<std::uint32_t>(slots, place);
    return gather(count, which, place);
  }

  Gpu& gpu_;
  Device& device_;
  const Problem& problem_;
  gpu::Buffer memory_;
  gpu::Code code_{};
  gpu::Columns columns_{};
  gpu::Tiles whole_{};
};

class DeviceBackend final : public Backend {
 public:
  [[nodiscard]] std::string_view name() const override { return "cuda"; }

  std::unique_ptr<Solver> load(const Problem& problem) override {
    return std::make_unique<DeviceSolver>(gpu_, problem);
  }

  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    const std::scoped_lock lock(gpu_.mutex);
    Device& device = gpu_.device;
    in_downloads(priorities.size(), sizeof(double), [&](std::size_t first, std::size_t count) {
      const std::span<double> some = priorities.subspan(first, count);
      std::byte* place = device.scratch().questions.reserve(room_for(some, some));
      auto* real = reinterpret_cast<double*>(place);
      device.upload<double>(some, place);
      launch_decay(device, real, device.upload(usage.subspan(first, count), place), count, retention);
      take(device.download(real, some.size_bytes()), some);
    });
  }

 private:
  Gpu gpu_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend() { return std::make_unique<DeviceBackend>(); }

}  // namespace updraft::kernels
