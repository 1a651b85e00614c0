#include "kernels/cpu/cpu_backend.hpp"

#include <algorithm>

#include "kernels/cpu/tile.hpp"

namespace updraft::kernels {
namespace {

using cpu::kTileWords;
using cpu::Tile;
using cpu::TileBits;

/// One thread's view of the problem, a tile at a time.
class TileRunner {
 public:
  explicit TileRunner(const ProblemView& problem) : problem_(problem) {}

  const double* run(Call call, std::size_t tile, std::size_t result = 0) {
    thread_local std::vector<Tile> scratch(kMaxKeys + kMaxRegisters);
    return cpu::run_tile(problem_, call, tile * kTileSlots, std::span(scratch).subspan(kMaxKeys), scratch[result]);
  }

  TileBits filter(FilterId id, const SlotSet& offered, std::size_t tile) {
    const Filter& filter = problem_.filter(id);
    TileBits bits;
    std::copy_n(&offered.words()[tile * kTileWords], kTileWords, bits.begin());
    for (std::uint32_t i = 0; i < filter.shared.count; ++i) {
      const Word* row = problem_.shared_row(filter.shared.first + i) + tile * kTileWords;
      for (std::size_t word = 0; word < kTileWords; ++word) bits[word] &= row[word];
    }
    for (std::uint32_t i = 0; i < filter.own.count && bits != TileBits{}; ++i) {
      cpu::keep_nonzero(run(problem_.calls[filter.own.first + i], tile), bits);
    }
    return bits;
  }

 private:
  const ProblemView& problem_;
};

/// The best `k` slots seen so far, as a heap with the worst of them on top.
class Leaders {
 public:
  explicit Leaders(std::size_t k) : k_(k) { heap_.reserve(k); }

  void consider(TileRunner& runner, std::span<const Call> keys, std::size_t tile, TileBits bits) {
    std::array<const double*, kMaxKeys> values{};
    for (std::size_t key = 0; key < keys.size() && bits != TileBits{}; ++key) {
      values[key] = runner.run(keys[key], tile, key);
      if (key == 0 && heap_.size() == k_) cpu::keep_at_least(values[0], heap_.front().keys[0], bits);
    }
    for (std::size_t word = 0; word < kTileWords; ++word) {
      for (Word rest = bits[word]; rest != 0; rest &= rest - 1) {
        const std::size_t lane = word * kWordBits + static_cast<std::size_t>(std::countr_zero(rest));
        Ranked ranked{.slot = static_cast<std::uint32_t>(tile * kTileSlots + lane)};
        for (std::size_t key = 0; key < keys.size(); ++key) ranked.keys[key] = values[key][lane];
        add(ranked);
      }
    }
  }

  void write(std::span<Pick> picks) {
    std::ranges::sort_heap(heap_, Precedes());
    std::ranges::fill(picks, Pick());
    std::ranges::transform(heap_, picks.begin(), [](const Ranked& best) { return Pick{best.keys[0], best.slot}; });
  }

 private:
  void add(const Ranked& ranked) {
    if (heap_.size() == k_) {
      if (!Precedes()(ranked, heap_.front())) return;
      std::ranges::pop_heap(heap_, Precedes());
      heap_.pop_back();
    }
    heap_.push_back(ranked);
    std::ranges::push_heap(heap_, Precedes());
  }

  std::size_t k_;
  std::vector<Ranked> heap_;
};

class CpuSolver final : public Solver {
 public:
  CpuSolver(const Problem& problem, Workers& workers)
      : view_(view_of(problem, [](const auto& array) { return array.data(); })),
        workers_(workers),
        shared_rows_(problem.shared_tests.size() * problem.words()) {
    view_.shared_rows = shared_rows_.data();
    fill_rows(shared_rows_, [&](TileRunner& runner, std::size_t test, std::size_t tile) {
      TileBits bits;
      bits.fill(~Word{0});
      cpu::keep_nonzero(runner.run(view_.shared_tests[test], tile), bits);
      return bits;
    });
  }

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    fill_rows(rows, [&](TileRunner& runner, std::size_t row, std::size_t tile) {
      return runner.filter(filters[row], offered, tile);
    });
  }

  void ranks(std::uint32_t call, std::span<double> values) override {
    TileRunner runner(view_);
    for (std::size_t tile = 0; tile < tiles(); ++tile) {
      const std::size_t first = tile * kTileSlots;
      std::copy_n(runner.run(view_.calls[call], tile), std::min(kTileSlots, view_.slots - first), &values[first]);
    }
  }

  void top(std::span<const Query> queries, const SlotSet& offered, std::size_t k, std::span<Pick> picks) override {
    workers_.for_ranges(queries.size(), grain(queries.size()), [&](std::size_t first, std::size_t end) {
      TileRunner runner(view_);
      std::vector<Leaders> leaders(end - first, Leaders(k));
      for (std::size_t tile = 0; tile < tiles(); ++tile) {
        for (std::size_t row = first; row < end; ++row) {
          const Query& query = queries[row];
          leaders[row - first].consider(runner, {view_.calls + query.keys.first, query.keys.count}, tile,
                                        runner.filter(query.filter, offered, tile));
        }
      }
      for (std::size_t row = first; row < end; ++row) leaders[row - first].write(picks.subspan(row * k, k));
    });
  }

 private:
  [[nodiscard]] std::size_t tiles() const { return view_.stride / kTileSlots; }

  /// Rows to a task: enough to reuse a tile's columns while they are in the cache, and to repay waking a thread.
  [[nodiscard]] std::size_t grain(std::size_t rows) const {
    constexpr std::size_t kLeastTiles = 64;
    constexpr std::size_t kMostRows = 32;
    const std::size_t fair_share = std::min(kMostRows, rows / (2 * workers_.size()));
    return std::max(fair_share, kLeastTiles / (tiles() + 1) + 1);
  }

  template <class BitsOf>
  void fill_rows(std::span<Word> rows, const BitsOf& bits_of) {
    const std::size_t count = rows.empty() ? 0 : rows.size() / view_.words();
    workers_.for_ranges(count, grain(count), [&](std::size_t first, std::size_t end) {
      TileRunner runner(view_);
      for (std::size_t tile = 0; tile < tiles(); ++tile) {
        for (std::size_t row = first; row < end; ++row) {
          std::ranges::copy(bits_of(runner, row, tile), &rows[row * view_.words() + tile * kTileWords]);
        }
      }
    });
  }

  ProblemView view_;
  Workers& workers_;
  std::vector<Word> shared_rows_;
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Workers& workers) : workers_(workers) {}

  [[nodiscard]] std::string_view name() const override { return "cpu"; }

  std::unique_ptr<Solver> load(const Problem& problem) override {
    return std::make_unique<CpuSolver>(problem, workers_);
  }

  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    constexpr std::size_t kGrain = 1U << 16U;
    workers_.for_ranges(priorities.size(), kGrain, [&](std::size_t first, std::size_t end) {
      cpu::decay_all(priorities.subspan(first, end - first), usage.subspan(first, end - first), retention);
    });
  }

 private:
  Workers& workers_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(Workers& workers) { return std::make_unique<CpuBackend>(workers); }

}  // namespace updraft::kernels
