#include "kernels/cpu/cpu_backend.hpp"

#include "kernels/cpu/gatherer.hpp"

namespace updraft::kernels {
namespace {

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
  cpu::Gatherer for_matching_{problem_, workers_, orders_, whole_};
  cpu::Gatherer for_ranking_{problem_, workers_, orders_, whole_};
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
