#include "kernels/cpu/cpu_backend.hpp"

#include "kernels/cpu/tile.hpp"
#include "kernels/cpu/tile_solver.hpp"

namespace updraft::kernels {
namespace {

/// As a cycle takes slots off offer, tiles thin out. Once that has wasted as much as gathering the rest would cost,
/// this gathers them.
class CpuSolver final : public Solver {
 public:
  CpuSolver(const Problem& problem, Workers& workers)
      : problem_(problem), workers_(workers), whole_(problem, workers) {}

  [[nodiscard]] BatchSize batch_size() const override {
    const auto threads = static_cast<std::uint32_t>(workers_.size());
    return {8 * threads, 128 * threads, 8};
  }

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    gather_if_worthwhile(filters.size(), offered);
    solver_for(offered).match(filters, offered, rows);
  }

  void ranks(std::uint32_t call, std::span<double> values) override { whole_.ranks(call, values); }

  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) override {
    gather_if_worthwhile(queries.size(), offered);
    solver_for(offered).top(queries, offered, lists);
  }

 private:
  cpu::TileSolver& solver_for(const SlotSet& offered) { return part_ && part_->covers(offered) ? *part_ : whole_; }

  void gather_if_worthwhile(std::size_t rows, const SlotSet& offered) {
    constexpr std::size_t kRowsPerColumn = 8;  // What gathering a column costs.
    const std::size_t tiles = solver_for(offered).tiles();
    const std::size_t needed = padded(offered.size()) / kTileSlots;
    // Spreading a part's bits over all slots has its price too.
    if (needed == 0 || needed * 4 > whole_.tiles() * 3) return;
    wasted_tiles_ += rows * (tiles - needed);
    if (wasted_tiles_ <= (problem_.shared_tests.size() + kRowsPerColumn * problem_.column_count()) * needed) return;
    part_.emplace(problem_, workers_, offered);
    wasted_tiles_ = 0;
  }

  const Problem& problem_;
  Workers& workers_;
  cpu::TileSolver whole_;
  std::optional<cpu::TileSolver> part_;
  std::size_t wasted_tiles_ = 0;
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
