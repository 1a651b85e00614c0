// Counts what the CUDA back end would do on a pool, by interpreting its PTX. It needs no GPU, and gives no times.
#include <fmt/core.h>

#include <iostream>

#include "bench/pool_sources.hpp"
#include "bench/prepared_pool.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "tests/ptx/control.hpp"

namespace updraft::bench {
namespace {

using namespace kernels;

/// Asks the device, of which only a sample runs, and gives the CPU's answers.
class Understudy final : public Solver {
 public:
  Understudy(std::unique_ptr<Solver> device, std::unique_ptr<Solver> cpu, std::size_t step)
      : device_(std::move(device)), cpu_(std::move(cpu)), step_(step) {}

  [[nodiscard]] BatchSize batch_size() const override { return device_->batch_size(); }
  void refresh() override {
    device_->refresh();
    cpu_->refresh();
  }
  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    ask("match_kernel", [&](Solver& solver) { solver.match(filters, offered, rows); });
  }
  void ranks(std::uint32_t call, std::span<double> values) override { device_->ranks(call, values); }
  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) override {
    ask("top_kernel", [&](Solver& solver) { solver.top(queries, offered, lists); });
  }

 private:
  template <class Question>
  void ask(const std::string& kernel, const Question& question) {
    ptx::run_one_block_in(step_, kernel);
    question(*device_);
    ptx::run_one_block_in(1, kernel);
    question(*cpu_);
  }

  std::unique_ptr<Solver> device_;
  std::unique_ptr<Solver> cpu_;
  std::size_t step_;
};

class SampledBackend final : public Backend {
 public:
  SampledBackend(Workers& workers, std::size_t step) : cpu_(make_cpu_backend(workers)), step_(step) {}

  [[nodiscard]] std::string_view name() const override { return "ptx"; }
  std::unique_ptr<Solver> load(const Problem& problem) override {
    return std::make_unique<Understudy>(device_->load(problem), cpu_->load(problem), step_);
  }
  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    cpu_->decay(priorities, usage, retention);
  }

 private:
  std::unique_ptr<Backend> device_ = make_cuda_backend();
  std::unique_ptr<Backend> cpu_;
  std::size_t step_;
};

/// Idle lanes count too.
double instructions(const ptx::Counts& counts, std::size_t below_blocks = SIZE_MAX) {
  constexpr double kLanes = 32;
  double sum = 0;
  for (const ptx::Launch& launch : counts.launches) {
    sum += launch.blocks < below_blocks ? kLanes * static_cast<double>(launch.warp_instructions) : 0;
  }
  return sum;
}

void print_counts(const PoolSource& source, Workers& workers) {
  constexpr std::size_t kPairsInSample = 20'000'000;
  constexpr std::size_t kPlaces = 16;
  constexpr std::size_t kMultiprocessors = 132;  // Of an H100, and of the interpreter.
  const PreparedPool pool(source.written(), workers);
  const std::size_t step = pool.pairs() / kPairsInSample + 1;
  SampledBackend backend(workers, step);
  fmt::print("{}: {} pairs, from one block in {}. Interpreted PTX, not a GPU.\n", source.name, pool.pairs(), step);

  ptx::take_counts();
  const LoadedPool loaded(pool, {backend, workers});
  std::vector<std::uint32_t> slots(loaded.queries.size() * kPlaces);
  loaded.solver->top(loaded.queries, loaded.all, {kPlaces, slots});
  fmt::print("  Instructions for a pair, to match and rank: {:.1f}\n",
             instructions(ptx::take_counts()) / static_cast<double>(pool.pairs()));

  static_cast<void>(negotiation::negotiate(pool.inputs(), {backend, workers}));
  const ptx::Counts cycle = ptx::take_counts();
  fmt::print("  Waits in a cycle: {}\n", cycle.waits);
  fmt::print("  Bytes downloaded in a cycle: {:.1f} MB\n", static_cast<double>(cycle.bytes_downloaded) / 1e6);
  fmt::print("  Instructions for a pair, in a whole cycle: {:.1f}\n",
             instructions(cycle) / static_cast<double>(pool.pairs()));
  fmt::print("  Share of them in launches of under {} blocks: {:.1f} %\n", kMultiprocessors,
             100 * instructions(cycle, kMultiprocessors) / instructions(cycle));
}

}  // namespace
}  // namespace updraft::bench

/// Takes the flags of `PoolSources`.
int main(int argc, char** argv) try {
  using namespace updraft;
  const bench::PoolSources sources({argv + 1, argv + argc}, 20'000);
  kernels::Workers workers(kernels::Workers::available());
  for (const bench::PoolSource& source : sources.all()) bench::print_counts(source, workers);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "updraft_counts: " << error.what() << '\n';
  return 1;
}
