#pragma once

#include <chrono>
#include <utility>

#include "host/plan/matrix.hpp"
#include "matchmaker/cli/options.hpp"

namespace updraft::cli {

/// Where a run's time went. Kernels count as `matrix`, whichever phase called them.
struct Seconds {
  double read = 0;
  double autocluster = 0;
  double matrix = 0;
  double negotiate = 0;
  double print = 0;  ///< Only where results are printed as they come.

  [[nodiscard]] double total() const { return read + autocluster + matrix + negotiate + print; }
  [[nodiscard]] std::string json() const;
};

class Stopwatch {
 public:
  /// The seconds since the last call, or since the start.
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// The time that a cycle is run for.
struct Moment {
  enum class Source : std::uint8_t { kOption, kAds, kClock };

  classad::Epoch now;
  Source source;
};

[[nodiscard]] classad::Epoch clock_time();

/// Anything but a number is a `text::InputError` of `source`.
[[nodiscard]] double parse_number(const std::string& word, const std::string& source);

void warn(const Console& console, std::span<const text::Diagnostic> warnings);

[[nodiscard]] ads::AdList read_and_warn(std::span<const std::string> paths, kernels::Workers& workers,
                                        const Console& console);

/// What the commands that take a pool share: threads, a back end, reading, warnings and timing.
class Run {
 public:
  /// `other_files` are the command's own inputs, of which at most one in all may be standard input.
  Run(const PoolOptions& options, const Console& console, std::vector<std::string> other_files = {});

  [[nodiscard]] ads::AdList read(std::span<const std::string> paths) {
    return read_and_warn(paths, workers_, console_);
  }
  void read_pool();

  [[nodiscard]] const ads::AdList& slots() const { return slots_; }
  [[nodiscard]] const ads::AdList& jobs() const { return jobs_; }
  [[nodiscard]] Moment moment() const;
  [[nodiscard]] plan::Engine engine() { return {*backend_, workers_}; }
  [[nodiscard]] std::string_view backend_name() const { return backend_->name(); }

  /// Books the time since the last call to `phase`, but for the kernels'.
  void end_phase(double Seconds::* phase);
  [[nodiscard]] const Seconds& seconds() const { return seconds_; }

 private:
  const PoolOptions& options_;
  const Console& console_;
  Stopwatch stopwatch_;
  Seconds seconds_;
  double kernel_seconds_ = 0;
  kernels::Workers workers_;
  std::unique_ptr<kernels::Backend> backend_;
  ads::AdList slots_;
  ads::AdList jobs_;
};

}  // namespace updraft::cli
