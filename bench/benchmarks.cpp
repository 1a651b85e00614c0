// A case for each step of a cycle, named STEP/POOL, with /BACKEND where that matters. Those are labelled with a digest
// of their answers, which must be the same on every back end.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <iostream>
#include <numeric>
#include <utility>

#include "bench/handwritten_loop.hpp"
#include "bench/pool_sources.hpp"
#include "bench/prepared_pool.hpp"
#include "kernels/auto/auto_backend.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/decay.hpp"
#include "matchmaker/cli/timed_backend.hpp"

namespace updraft::bench {
namespace {

using benchmark::DoNotOptimize;
using benchmark::State;

void count(State& state, const char* what, std::size_t each_time) {
  state.counters[what] = {static_cast<double>(each_time), benchmark::Counter::kIsIterationInvariantRate};
}

template <class... Answers>
void label(State& state, const Answers&... answers) {
  const auto digest = [](std::span<const std::byte> bytes) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  state.SetLabel(fmt::format("{:016x}", (digest(std::as_bytes(std::span(answers))) + ...)));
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
    plan::Binder binder(pool.match_inputs());
    DoNotOptimize(plan::make_plan(binder, questions, {}, engine.workers, engine.budget).tests.size());
  }
  count(state, "pairs", pool.pairs());
}

void match(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  const LoadedPool loaded(pool, engine);
  const std::span<const kernels::FilterId> filters = loaded.plan.filters[0];
  const std::size_t words = loaded.plan.problem.words();
  std::vector<kernels::Word> rows(filters.size() * words);
  while (state.KeepRunning()) loaded.solver->match(filters, loaded.all, rows);
  count(state, "pairs", pool.pairs());
  label(state, rows);
}

/// The limit of `match`. It fails unless both find as many pairs.
void handwritten(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  const HandwrittenLoop loop(pool.match_inputs());
  std::size_t found = 0;
  while (state.KeepRunning()) found = loop.count_matches(engine.workers);
  count(state, "pairs", pool.pairs());
  plan::Matrix matrix(pool.match_inputs(), plan::plain_match(), engine);
  for (std::uint32_t job = 0; job < pool.match_inputs().jobs.size(); ++job) {
    found -= matrix.passing(plan::Matrix::kMatches, job, matrix.all_slots()).size();
  }
  if (found != 0) throw std::logic_error("the handwritten loop no longer tests what the fragmented shape asks");
}

void ranks(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  constexpr std::size_t kMostRows = 256;
  const LoadedPool loaded(pool, engine);
  std::vector<std::uint32_t> calls;
  for (const plan::RowOrder& order : loaded.plan.orders) {
    if (order.kernel_keys.count > 0 && calls.size() < kMostRows) calls.push_back(order.kernel_keys.first);
  }
  std::vector<double> values(loaded.plan.problem.slots);
  while (state.KeepRunning()) {
    for (const std::uint32_t call : calls) loaded.solver->ranks(call, values);
  }
  count(state, "pairs", calls.size() * values.size());
  label(state, values);
}

/// All that `updraft match --top 16` asks of a back end, loading included.
void top_16(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  constexpr std::size_t kPlaces = 16;
  const LoadedPool loaded(pool, engine);
  std::vector<std::uint32_t> slots(loaded.queries.size() * kPlaces);
  std::vector<double> keys(slots.size());
  while (state.KeepRunning()) {
    engine.backend.load(loaded.plan.problem)->top(loaded.queries, loaded.all, {kPlaces, slots, keys});
  }
  count(state, "pairs", pool.pairs());
  label(state, slots, keys);
}

void label_matches(State& state, const negotiation::Decisions& decisions) {
  std::vector<std::array<std::uint32_t, 3>> matches;
  for (const negotiation::Match& match : decisions.matches)
    matches.push_back({match.submitter, match.request, match.candidate});
  label(state, matches);
}

/// The negotiation loop, with the kernels that it calls but without its planning.
void loop(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  negotiation::Decisions decisions;
  while (state.KeepRunning()) {
    state.PauseTiming();
    decisions = negotiation::negotiate(pool.inputs(), engine, [&] { state.ResumeTiming(); });
  }
  count(state, "pairs", pool.pairs());
  label_matches(state, decisions);
}

/// All that follows reading. The counter `kernels` is the seconds of it that the back end took.
void whole_cycle(State& state, const PreparedPool& pool, const plan::Engine& engine) {
  double seconds = 0;
  const auto timed = cli::timed(engine.backend, seconds);
  negotiation::Decisions decisions;
  while (state.KeepRunning())
    decisions = negotiation::negotiate(pool.inputs(pool.take_snapshot()), {*timed, engine.workers});
  count(state, "pairs", pool.pairs());
  label_matches(state, decisions);
  state.counters["kernels"] = {seconds, benchmark::Counter::kAvgIterations};
  state.counters["work"] = kernels::work_of(LoadedPool(pool, engine).plan.problem);
  state.counters["slots"] = pool.match_inputs().slots.size();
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

  void add_pool(const PoolSource& source) {
    using Named = std::pair<const char*, void (*)(State&, const PreparedPool&, const plan::Engine&)>;
    const auto add_step = [&](const Named& step, kernels::Backend& backend, std::string_view suffix) {
      add(fmt::format("{}/{}{}", step.first, source.name, suffix),
          [step, this, &backend, &source](State& state) { step.second(state, pool(source), {backend, workers_}); });
    };
    for (const Named& step : {Named{"read", read}, {"autocluster", autocluster}, {"plan", make_plan}})
      add_step(step, *backends_.front(), "");
    if (source.shape == &shape_named("fragmented")) add_step({"handwritten", handwritten}, *backends_.front(), "");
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
  const PreparedPool& pool(const PoolSource& source) {
    if (std::exchange(source_, &source) != &source) {
      pool_.reset();
      pool_ = std::make_unique<PreparedPool>(source.written(), workers_);
    }
    return *pool_;
  }

  kernels::Workers workers_{kernels::Workers::available()};
  std::vector<std::unique_ptr<kernels::Backend>> backends_;
  std::unique_ptr<PreparedPool> pool_;
  const PoolSource* source_ = nullptr;
};

}  // namespace
}  // namespace updraft::bench

/// Takes Google Benchmark's flags, and those of `PoolSources`.
int main(int argc, char** argv) try {
  using namespace updraft::bench;
  benchmark::Initialize(&argc, argv);
  const PoolSources sources({argv + 1, argv + argc}, 10'000);
  Suite suite;
  for (const PoolSource& source : sources.all()) suite.add_pool(source);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "updraft_bench: " << error.what() << '\n';
  return 1;
}
