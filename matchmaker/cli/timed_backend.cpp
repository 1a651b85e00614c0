#include "matchmaker/cli/timed_backend.hpp"

#include "host/base/stopwatch.hpp"

namespace updraft::cli {
namespace {

using namespace kernels;

class TimedSolver final : public Solver {
 public:
  TimedSolver(std::unique_ptr<Solver> solver, double& seconds) : solver_(std::move(solver)), seconds_(seconds) {}

  [[nodiscard]] BatchSize batch_size() const override { return solver_->batch_size(); }
  void refresh() override {
    time([&] { solver_->refresh(); });
  }
  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    time([&] { solver_->match(filters, offered, rows); });
  }
  void ranks(std::uint32_t call, std::span<double> values) override {
    time([&] { solver_->ranks(call, values); });
  }
  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) override {
    time([&] { solver_->top(queries, offered, lists); });
  }

 private:
  template <class Work>
  void time(const Work& work) {
    base::Stopwatch stopwatch;
    work();
    seconds_ += stopwatch.lap();
  }

  std::unique_ptr<Solver> solver_;
  double& seconds_;
};

class TimedBackend final : public Backend {
 public:
  TimedBackend(Backend& backend, double& seconds) : backend_(backend), seconds_(seconds) {}

  [[nodiscard]] std::string_view name() const override { return backend_.name(); }
  std::unique_ptr<Solver> load(const Problem& problem) override {
    base::Stopwatch stopwatch;
    std::unique_ptr<Solver> solver = backend_.load(problem);
    seconds_ += stopwatch.lap();
    return std::make_unique<TimedSolver>(std::move(solver), seconds_);
  }
  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    backend_.decay(priorities, usage, retention);
  }

 private:
  Backend& backend_;
  double& seconds_;
};

}  // namespace

std::unique_ptr<Backend> timed(Backend& backend, double& seconds) {
  return std::make_unique<TimedBackend>(backend, seconds);
}

}  // namespace updraft::cli
