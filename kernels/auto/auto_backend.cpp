#include "kernels/auto/auto_backend.hpp"

#include <algorithm>

#include "kernels/auto/race.hpp"

namespace updraft::kernels {
namespace {

/// What outlasts a problem.
struct Choices {
  std::unique_ptr<Backend> cpu;
  DeviceKeeper device;
  std::optional<double> crossover;
  std::string_view latest = cpu->name();
  Duration spent_for_want_of_a_device{};  ///< In a daemon, many small cycles repay a start too.
};

/// Solvers keep no state but the problem, so either can answer any question, and one that the device fails is asked
/// again.
class AutoSolver final : public Solver {
 public:
  AutoSolver(Choices& choices, const Problem& problem) : choices_(choices), problem_(problem), race_(problem) {
    if (choices_.crossover && work_of(problem) >= *choices_.crossover) {
      choices_.device.start();
      take(choices_.device.wait());
    }
    if (!on_device_) take_cpu();
  }
  AutoSolver(const AutoSolver&) = delete;
  AutoSolver& operator=(const AutoSolver&) = delete;
  ~AutoSolver() override { choices_.spent_for_want_of_a_device += race_.spent_for_want_of_a_device(); }

  [[nodiscard]] BatchSize batch_size() const override { return solver().batch_size(); }

  void refresh() override {
    if (on_cpu_) on_cpu_->refresh();
    if (on_device_) lap([&] { solver().refresh(); });
  }

  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) override {
    in_laps(filters.size(), [&](std::size_t first, std::size_t count) {
      for (const FilterId filter : filters.subspan(first, count)) race_.note(filter);
      solver().match(filters.subspan(first, count), offered,
                     rows.subspan(first * problem_.words(), count * problem_.words()));
    });
  }

  void ranks(std::uint32_t call, std::span<double> values) override {
    lap([&] {
      race_.note(Range{call, 1});
      solver().ranks(call, values);
    });
  }

  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) override {
    in_laps(queries.size(), [&](std::size_t first, std::size_t count) {
      for (const Query& query : queries.subspan(first, count)) {
        race_.note(query.filter);
        race_.note(query.keys);
      }
      solver().top(queries.subspan(first, count), offered, lists.of_rows(first, count));
    });
  }

 private:
  [[nodiscard]] Solver& solver() const { return on_device_ ? *on_device_ : *on_cpu_; }

  /// So that the choice can change within a long call.
  template <class Work>
  void in_laps(std::size_t rows, const Work& work) {
    for (std::size_t first = 0, count = 0; first < rows; first += count) {
      count = std::min<std::size_t>(batch_size().most_rows, rows - first);
      lap([&] { work(first, count); });
    }
  }

  template <class Work>
  void lap(const Work& work) {
    const Duration start = choices_.device.now();
    try {
      work();
    } catch (const DeviceError& error) {
      choices_.device.give_up(error);
      take_cpu();
      work();
    }
    race_.end_lap(choices_.device.now() - start);
    if (!choices_.crossover) choose();
  }

  void choose() {
    if (on_device_ && race_.device_has_lost()) take_cpu();
    if (!race_.repays_trying_a_device()) return;
    if (race_.repays_starting_a_device() || choices_.spent_for_want_of_a_device >= 2 * Race::kDeviceStart) {
      choices_.device.start();
    }
    take(choices_.device.if_ready());
  }

  void take(std::shared_ptr<Backend> device) {
    if (!device) return;
    race_.hand_over();
    try {
      on_device_ = device->load(problem_);
      choices_.latest = device->name();
      device_ = std::move(device);
    } catch (const DeviceError& error) {
      choices_.device.give_up(error);
    }
  }

  void take_cpu() {
    on_device_.reset();
    device_.reset();
    if (!on_cpu_) on_cpu_ = choices_.cpu->load(problem_);
    choices_.latest = choices_.cpu->name();
  }

  Choices& choices_;
  const Problem& problem_;
  Race race_;
  std::unique_ptr<Solver> on_cpu_;
  std::shared_ptr<Backend> device_;  // The keeper lets go of it if another solver meets a fault.
  std::unique_ptr<Solver> on_device_;
};

class AutoBackend final : public Backend {
 public:
  AutoBackend(std::unique_ptr<Backend> cpu, AutoOptions options)
      : choices_{std::move(cpu), DeviceKeeper(std::move(options.device)), options.crossover} {}

  [[nodiscard]] std::string_view name() const override { return choices_.latest; }

  std::unique_ptr<Solver> load(const Problem& problem) override {
    return std::make_unique<AutoSolver>(choices_, problem);
  }

  /// A pool's users are far too few to repay a transfer.
  void decay(std::span<double> priorities, std::span<const double> usage, double retention) override {
    choices_.cpu->decay(priorities, usage, retention);
  }

 private:
  Choices choices_;
};

}  // namespace

double work_of(const Problem& problem) {
  double instructions = 0;
  for (const auto* calls : {&problem.calls, &problem.shared_tests}) {
    for (const Call& call : *calls) instructions += problem.programs[call.program].instructions.count;
  }
  return instructions * static_cast<double>(problem.slots);
}

std::unique_ptr<Backend> make_auto_backend(std::unique_ptr<Backend> cpu, AutoOptions options) {
  return std::make_unique<AutoBackend>(std::move(cpu), std::move(options));
}

}  // namespace updraft::kernels
