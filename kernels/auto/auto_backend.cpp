#include "kernels/auto/auto_backend.hpp"

#include "kernels/auto/known_answer.hpp"

namespace updraft::kernels {
namespace {

class AutoBackend final : public Backend {
 public:
  AutoBackend(std::unique_ptr<Backend> cpu, AutoOptions options)
      : cpu_(std::move(cpu)), options_(std::move(options)), latest_(cpu_.get()) {}

  [[nodiscard]] std::string_view name() const override { return latest_->name(); }

  std::unique_ptr<Solver> load(const Problem& problem) override;

  /// A pool's users are far too few to repay a transfer.
  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    cpu_->decay(priorities, usage, retention);
  }

  /// Gives up the device for good.
  std::unique_ptr<Solver> fall_back(const Problem& problem, const DeviceError& error) {
    options_.warn(std::string(error.what()) + "; going on with the CPU");
    device_failed_ = true;
    latest_ = cpu_.get();
    return cpu_->load(problem);
  }

 private:
  /// A machine without a GPU is no cause for a warning.
  bool start_device() {
    try {
      device_ = options_.start_device();
    } catch (const DeviceError&) {
      device_failed_ = true;
      return false;
    }
    if (!gives_known_answers(*device_)) throw DeviceError("the GPU gave a wrong answer to a known batch");
    return true;
  }

  std::unique_ptr<Backend> cpu_;
  std::unique_ptr<Backend> device_;
  AutoOptions options_;
  bool device_failed_ = false;
  const Backend* latest_;
};

/// Repeats a question on the CPU if the device fails. Solvers keep no state, so nothing is lost.
class GuardedSolver final : public Solver {
 public:
  GuardedSolver(AutoBackend& owner, const Problem& problem, std::unique_ptr<Solver> solver)
      : owner_(owner), problem_(problem), solver_(std::move(solver)) {}

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    ask([&] { solver_->match(filters, offered, rows); });
  }
  void ranks(std::uint32_t call, std::span<double> values) override {
    ask([&] { solver_->ranks(call, values); });
  }
  void top(std::span<const Query> queries, const SlotSet& offered, std::size_t k, std::span<Pick> picks) override {
    ask([&] { solver_->top(queries, offered, k, picks); });
  }

 private:
  template <class Question>
  void ask(const Question& question) {
    try {
      question();
    } catch (const DeviceError& error) {
      solver_ = owner_.fall_back(problem_, error);
      question();
    }
  }

  AutoBackend& owner_;
  const Problem& problem_;
  std::unique_ptr<Solver> solver_;
};

std::unique_ptr<Solver> AutoBackend::load(const Problem& problem) {
  try {
    if (!device_failed_ && work_of(problem) >= options_.least_work && (device_ || start_device())) {
      latest_ = device_.get();
      return std::make_unique<GuardedSolver>(*this, problem, device_->load(problem));
    }
  } catch (const DeviceError& error) {
    return fall_back(problem, error);
  }
  latest_ = cpu_.get();
  return cpu_->load(problem);
}

}  // namespace

double work_of(const Problem& problem) {
  double instructions = 0;
  for (const auto* calls : {&problem.calls, &problem.shared_tests}) {
    for (const Call& call : *calls) instructions += problem.programs[call.program].instructions.count;
  }
  return instructions * static_cast<double>(problem.slots);
}

double work_that_repays_a_device(std::size_t threads) {
  // Estimates, not measurements on a GPU host: see docs/gpu.md.
  constexpr double kStartSeconds = 0.3;
  constexpr double kWorkPerThreadSecond = 5e9;
  return kStartSeconds * kWorkPerThreadSecond * static_cast<double>(threads);
}

std::unique_ptr<Backend> make_auto_backend(std::unique_ptr<Backend> cpu, AutoOptions options) {
  return std::make_unique<AutoBackend>(std::move(cpu), std::move(options));
}

}  // namespace updraft::kernels
