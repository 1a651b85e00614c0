#include "kernels/cpu/cpu_backend.hpp"

#include <utility>

#include "kernels/cpu/tile.hpp"
#include "kernels/cpu/tile_solver.hpp"

namespace updraft::kernels {
namespace {

/// Keeps a part of the slots for one kind of question. As a cycle takes slots off offer, tiles thin out. Once that has
/// wasted as much as gathering the rest would cost, this gathers all that the latest questions were about.
class Gatherer {
 public:
  Gatherer(const Problem& problem, Workers& workers, cpu::ThresholdOrders& orders, cpu::TileSolver& whole)
      : problem_(problem), workers_(workers), orders_(orders), whole_(whole) {}

  void forget() { part_.reset(); }

  /// `first_key` is the program by which the rows are ranked, if they are.
  cpu::TileSolver& solver_for(std::size_t rows, const SlotSet& offered, std::optional<std::uint32_t> first_key = {}) {
    if (rows == 1) return whole_;  // Finding the offers among a part's slots would cost what the part spares.
    if (whole_.tiles() < kLeastZones) first_key.reset();
    if (repays_gathering(rows, offered, first_key.has_value())) {
      auto part = std::make_unique<cpu::Part>(problem_, std::exchange(lately_, {}).offered, first_key);
      part_.reset();
      part_ = std::make_unique<cpu::TileSolver>(problem_, workers_, orders_, std::move(part));
    }
    return covering(offered);
  }

 private:
  static constexpr std::size_t kLeastZones = 4;

  /// The questions since some time.
  struct Lately {
    SlotSet offered;
    std::size_t rows = 0;
    std::size_t tiles = 0;  ///< That their rows went through.
  };

  cpu::TileSolver& covering(const SlotSet& offered) { return part_ && part_->covers(offered) ? *part_ : whole_; }

  bool repays_gathering(std::size_t rows, const SlotSet& offered, bool in_zones) {
    constexpr std::size_t kRowsPerColumn = 24;  // What gathering a column costs, with its index.
    constexpr std::size_t kRowsForZones = 256;
    const std::size_t cost =
        problem_.shared_tests.size() + kRowsPerColumn * problem_.column_count() + (in_zones ? kRowsForZones : 0);
    if (lately_.rows == 0 || lately_.rows > 8 * cost) lately_ = {offered};
    const cpu::TileSolver& present = covering(offered);
    lately_.offered |= offered;
    lately_.rows += rows;
    lately_.tiles += rows * present.tiles() * (in_zones && &present == &whole_ ? 2 : 1);
    const std::size_t needed = padded(lately_.offered.size()) / kTileSlots;
    // Spreading a part's bits over all slots has its price too.
    return needed > 0 && (in_zones || needed * 4 <= whole_.tiles() * 3) &&
           lately_.tiles > (lately_.rows + cost) * needed;
  }

  const Problem& problem_;
  Workers& workers_;
  cpu::ThresholdOrders& orders_;
  cpu::TileSolver& whole_;
  std::unique_ptr<cpu::TileSolver> part_;
  Lately lately_;
};

class CpuSolver final : public Solver {
 public:
  CpuSolver(const Problem& problem, Workers& workers) : problem_(problem), workers_(workers) {}

  [[nodiscard]] BatchSize batch_size() const override {
    const auto threads = static_cast<std::uint32_t>(workers_.size());
    return {8 * threads, 128 * threads, 8};
  }

  /// The whole problem's columns are read where they lie, but a part has copies.
  void refresh() override {
    if (problem_.moving_columns.empty()) return;
    for_matching_.forget();
    for_ranking_.forget();
  }

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    for_matching_.solver_for(filters.size(), offered).match(filters, offered, rows);
  }

  void ranks(std::uint32_t call, std::span<double> values) override { whole_.ranks(call, values); }

  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) override {
    if (queries.empty()) return;
    const Range keys = queries.front().keys;
    cpu::TileSolver& solver =
        keys.count == 0 ? for_matching_.solver_for(queries.size(), offered)
                        : for_ranking_.solver_for(queries.size(), offered, problem_.calls[keys.first].program);
    solver.top(queries, offered, lists);
  }

 private:
  const Problem& problem_;
  Workers& workers_;
  cpu::ThresholdOrders orders_;
  cpu::TileSolver whole_{problem_, workers_, orders_};
  Gatherer for_matching_{problem_, workers_, orders_, whole_};
  Gatherer for_ranking_{problem_, workers_, orders_, whole_};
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
