// A case for each step of a cycle, named STEP/SHAPE/SLOTS, with /BACKEND where that matters.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <iostream>
#include <numeric>

#include "bench/handwritten_loop.hpp"
#include "bench/prepared_pool.hpp"
#include "host/plan/best_matches.hpp"
#include "kernels/auto/auto_backend.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/decay.hpp"

namespace updraft::bench {
namespace {

using benchmark::DoNotOptimize;
using benchmark::State;

void count(State& state, const char* what, std::size_t each_time) {
  state.counters[what] = {static_cast<double>(each_time), benchmark::Counter::kIsIterationInvariantRate};
}

void read(State& state, const PreparedPool& pool, const plan::Engine& /*engine*/) {
  while (state.KeepRunning()) DoNotOptimize(pool.read("slots.ads")->size() + pool.read("jobs.ads")->size());
  count(state, "bytes", pool.bytes());
}

void autocluster(State& state, const PreparedPool& pool, const plan::Engine& /*engine*/) {
  while (state.KeepRunning()) DoNotOptimize(pool.take_snapshot().queue.autoclusters);
  count(state, "jobs", pool.jobs());
}

void make_plan(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  const plan::Questions questions = plan::plain_match();
  while (state.KeepRunning()) {
    plan::Binder binder(pool.market());
    DoNotOptimize(plan::make_plan(binder, questions, engine.workers, engine.budget).tests.size());
  }
  count(state, "pairs", pool.pairs());
}

/// A plain match, loaded for timing the kernels alone.
struct Loaded {
  Loaded(const PreparedPool& pool, const plan::Engine& engine)
      : binder(pool.market()),
        plan(plan::make_plan(binder, questions, engine.workers, engine.budget)),
        solver(engine.backend.load(plan.problem)) {}

  plan::Questions questions = plan::plain_match();
  plan::Binder binder;
  plan::Plan plan;
  std::unique_ptr<kernels::Solver> solver;
  kernels::SlotSet all = kernels::SlotSet::all(plan.problem.slots);
};

void match(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  const Loaded loaded(pool, engine);
  std::vector<kernels::Word> rows(loaded.plan.filters[0].size() * loaded.plan.problem.words());
  while (state.KeepRunning()) loaded.solver->match(loaded.plan.filters[0], loaded.all, rows);
  count(state, "pairs", pool.pairs());
}

/// The limit of `match`. It fails unless both find as many pairs.
void handwritten(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  const HandwrittenLoop loop(pool.market());
  std::size_t found = 0;
  while (state.KeepRunning()) found = loop.count_matches(engine.workers);
  count(state, "pairs", pool.pairs());
  plan::Matrix matrix(pool.market(), plan::plain_match(), engine);
  for (std::uint32_t job = 0; job < pool.market().jobs.size(); ++job) {
    found -= matrix.passing(plan::Matrix::kMatches, job, matrix.all_slots()).size();
  }
  if (found != 0) throw std::logic_error("the handwritten loop no longer tests what the fragmented shape asks");
}

void ranks(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  constexpr std::size_t kMostRows = 256;
  const Loaded loaded(pool, engine);
  std::vector<std::uint32_t> calls;
  for (const plan::RowOrder& order : loaded.plan.orders) {
    if (order.kernel_keys.count > 0 && calls.size() < kMostRows) calls.push_back(order.kernel_keys.first);
  }
  std::vector<double> values(loaded.plan.problem.slots);
  while (state.KeepRunning()) {
    for (const std::uint32_t call : calls) loaded.solver->ranks(call, values);
  }
  count(state, "pairs", calls.size() * values.size());
}

void top_16(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  constexpr std::size_t kPlaces = 16;
  const Loaded loaded(pool, engine);
  std::vector<kernels::Query> queries;
  for (std::size_t job = 0; job < loaded.plan.order_of.size(); ++job) {
    queries.push_back({loaded.plan.filters[0][job], loaded.plan.orders[loaded.plan.order_of[job]].kernel_keys});
  }
  std::vector<kernels::Pick> picks(queries.size() * kPlaces);
  while (state.KeepRunning()) loaded.solver->top(queries, loaded.all, kPlaces, picks);
  count(state, "pairs", pool.pairs());
}

/// The negotiation loop, with the kernels that it calls but without its planning.
void loop(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  while (state.KeepRunning()) {
    state.PauseTiming();
    DoNotOptimize(cycle::negotiate(pool.inputs(), engine, [&] { state.ResumeTiming(); }).grants.size());
  }
  count(state, "pairs", pool.pairs());
}

/// All that follows reading.
void whole_cycle(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  while (state.KeepRunning()) DoNotOptimize(cycle::negotiate(pool.inputs(pool.take_snapshot()), engine).grants.size());
  count(state, "pairs", pool.pairs());
  state.counters["work"] = kernels::work_of(Loaded(pool, engine).plan.problem);
}

void decay(State& state, kernels::Backend& backend) {
  constexpr std::size_t kUsers = 1U << 20U;
  std::vector<double> priorities(kUsers, 100);
  std::vector<double> usage(kUsers);
  std::iota(usage.begin(), usage.end(), 0);
  while (state.KeepRunning()) backend.decay(priorities, usage, kernels::retention(60, 86400));
  count(state, "bytes", 3 * kUsers * sizeof(double));
}

class Suite {
 public:
  Suite() {
    backends_.push_back(kernels::make_cpu_backend(workers_));
    try {
      const auto start = std::chrono::steady_clock::now();
      backends_.push_back(kernels::make_cuda_backend());
      const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
      benchmark::AddCustomContext("cuda_start_seconds", std::to_string(seconds.count()));
    } catch (const kernels::DeviceError& error) {
      benchmark::AddCustomContext("no_gpu", error.what());
    }
    benchmark::AddCustomContext("threads", std::to_string(workers_.size()));
    for (const auto& backend : backends_)
      add(fmt::format("decay/{}", backend->name()), [&](State& state) { decay(state, *backend); });
  }

  void add_pool(Shape shape, std::size_t slots) {
    using Named = std::pair<const char*, void (*)(State&, const PreparedPool&, const plan::Engine&)>;
    const auto add_step = [&](const Named& step, kernels::Backend& backend, std::string_view suffix) {
      add(fmt::format("{}/{}/{}{}", step.first, name_of(shape), slots, suffix),
          [=, this, &backend](State& state) { step.second(state, pool(shape, slots), {backend, workers_}); });
    };
    for (const Named& step : {Named{"read", read}, {"autocluster", autocluster}, {"plan", make_plan}})
      add_step(step, *backends_.front(), "");
    if (shape == Shape::kFragmented) add_step({"handwritten", handwritten}, *backends_.front(), "");
    for (const Named& step :
         {Named{"match", match}, {"ranks", ranks}, {"top16", top_16}, {"loop", loop}, {"cycle", whole_cycle}}) {
      for (const auto& backend : backends_) add_step(step, *backend, fmt::format("/{}", backend->name()));
    }
  }

 private:
  static void add(const std::string& name, const std::function<void(State&)>& body) {
    benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime()->Unit(benchmark::kMillisecond);
  }

  /// Only one pool is kept, and none is made for cases that are filtered out.
  const PreparedPool& pool(Shape shape, std::size_t slots) {
    if (!pool_ || pool_key_ != std::pair(shape, slots)) {
      pool_.reset();
      pool_ = std::make_unique<PreparedPool>(shape, slots, workers_);
      pool_key_ = {shape, slots};
    }
    return *pool_;
  }

  kernels::Workers workers_{kernels::Workers::available()};
  std::vector<std::unique_ptr<kernels::Backend>> backends_;
  std::unique_ptr<PreparedPool> pool_;
  std::pair<Shape, std::size_t> pool_key_;
};

}  // namespace
}  // namespace updraft::bench

/// Takes Google Benchmark's flags, and `--slots=N`, which may be repeated.
int main(int argc, char** argv) try {
  using namespace updraft::bench;
  benchmark::Initialize(&argc, argv);
  std::vector<std::size_t> sizes;
  for (const std::string_view argument : std::span(argv + 1, argv + argc)) {
    if (!argument.starts_with("--slots=")) throw std::invalid_argument(std::string(argument) + " is not --slots=N");
    sizes.push_back(std::max<std::size_t>(1, std::stoul(std::string(argument.substr(argument.find('=') + 1)))));
  }
  if (sizes.empty()) sizes = {10'000};
  Suite suite;
  for (const std::size_t slots : sizes) {
    for (const Shape shape : kShapes) suite.add_pool(shape, slots);
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "updraft_bench: " << error.what() << '\n';
  return 1;
}
