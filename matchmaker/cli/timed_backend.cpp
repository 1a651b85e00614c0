#include "matchmaker/cli/timed_backend.hpp"

#include "host/text/stopwatch.hpp"

namespace updraft::cli {
namespace {

using namespace kernels;

class TimedSolver final : public Solver {
 public:
  TimedSolver(std::unique_ptr<Solver> solver, double& seconds) : solver_(std::move(solver)), seconds_(seconds) {}

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    time([&] { solver_->match(filters, offered, rows); });
  }
  void ranks(std::uint32_t call, std::span<double> values) override {
    time([&] { solver_->ranks(call, values); });
  }
  void top(std::span<const Query> queries, const SlotSet& offered, std::size_t k, std::span<Pick> picks) override {
    time([&] { solver_->top(queries, offered, k, picks); });
  }

 private:
  template <class Work>
  void time(const Work& work) {
    text::Stopwatch stopwatch;
    work();
    seconds_ += stopwatch.lap();
  }

  std::unique_ptr<Solver> solver_;
  double& seconds_;
};

class TimedBackend final : public Backend {
 public:
  TimedBackend(std::unique_ptr<Backend> backend, double& seconds) : backend_(std::move(backend)), seconds_(seconds) {}

  [[nodiscard]] std::string_view name() const override { return backend_->name(); }
  std::unique_ptr<Solver> load(const Problem& problem) override {
    return std::make_unique<TimedSolver>(backend_->load(problem), seconds_);
  }
  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    backend_->decay(priorities, usage, retention);
  }

 private:
  std::unique_ptr<Backend> backend_;
  double& seconds_;
};

}  // namespace

std::unique_ptr<Backend> timed(std::unique_ptr<Backend> backend, double& seconds) {
  return std::make_unique<TimedBackend>(std::move(backend), seconds);
}

}  // namespace updraft::cli
