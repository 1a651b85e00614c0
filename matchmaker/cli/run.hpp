#pragma once

#include "host/ads/reader.hpp"
#include "host/base/stopwatch.hpp"
#include "host/plan/engine/matrix.hpp"
#include "matchmaker/cli/options.hpp"
#include "matchmaker/clients/pool_reader.hpp"

namespace updraft::cli {

/// Where a run's time went. Kernels count as `matrix`, whichever phase called them.
struct Seconds {
  double read = 0;
  double autocluster = 0;
  double matrix = 0;
  double negotiate = 0;
  double print = 0;    ///< Only where results are printed as they come.
  double kernels = 0;  ///< The part of `matrix` that the back end took, without its start.

  [[nodiscard]] double total() const { return read + autocluster + matrix + negotiate + print; }
  /// By name, to the microsecond.
  [[nodiscard]] std::map<std::string, double> by_phase() const;
};

/// The time that a cycle is run for.
struct Moment {
  enum class Source : std::uint8_t { kOption, kAds, kPool, kClock };

  classad::Epoch now;
  Source source;
};

[[nodiscard]] classad::Epoch clock_time();

/// Anything but a number is a `base::InputError` of `source`.
[[nodiscard]] double parse_number(const std::string& word, const std::string& source);

void warn(const Console& console, std::span<const base::Diagnostic> warnings);
void warn(const Console& console, const base::Diagnostic& warning);

/// Calls `step(warnings)`, prints the warnings that it has left, and returns its result.
template <class Step>
auto with_warnings(const Console& console, const Step& step) {
  base::Diagnostics warnings;
  auto result = step(warnings);
  warn(console, warnings);
  return result;
}
[[nodiscard]] ads::AdList read_and_warn(std::span<const std::string> paths, kernels::Workers& workers,
                                        const Console& console, ads::Purpose purpose = ads::Purpose::kLook);

/// `on_fallback` is told when the CPU takes over from a device.
[[nodiscard]] std::unique_ptr<kernels::Backend> make_backend(std::string_view name, kernels::Workers& workers,
                                                             std::function<void(const std::string&)> on_fallback);

/// What the commands that take a pool share: threads, a back end, reading, warnings and timing.
class Run {
 public:
  /// `other_files` are the command's own inputs, of which at most one in all may be standard input.
  Run(const PoolOptions& options, const Console& console, std::vector<std::string> other_files = {},
      ads::Purpose purpose = ads::Purpose::kLook);

  [[nodiscard]] ads::AdList read(std::span<const std::string> paths) {
    return read_and_warn(paths, workers_, console_, purpose_);
  }
  /// From the files, or from the running pool. With a `policy`, only what a cycle under it needs has to be fetched.
  void read_pool(const std::function<config::Config()>& site_config, const policy::Policy* policy = nullptr);
  /// Null unless the ads are from a running pool.
  [[nodiscard]] const clients::PoolReader* pool_reader() const { return pool_reader_.get(); }
  /// Prints the warnings that reading has left since the last call.
  void flush_warnings();

  [[nodiscard]] const ads::AdList& slots() const { return slots_; }
  [[nodiscard]] const ads::AdList& jobs() const { return jobs_; }
  [[nodiscard]] Moment moment() const;
  [[nodiscard]] plan::Engine engine() { return {*timed_backend_, workers_}; }
  [[nodiscard]] std::string_view backend_name() const { return backend_->name(); }

  /// Adds the time since the last call to `phase`. The kernels' time goes to `matrix` instead.
  void end_phase(double Seconds::* phase);
  [[nodiscard]] const Seconds& seconds() const { return seconds_; }

 private:
  const PoolOptions& options_;
  const Console& console_;
  ads::Purpose purpose_;
  base::Stopwatch stopwatch_;
  Seconds seconds_;
  double kernel_seconds_ = 0;
  kernels::Workers workers_;
  std::unique_ptr<kernels::Backend> backend_;
  std::unique_ptr<kernels::Backend> timed_backend_;
  base::Diagnostics warnings_;
  std::unique_ptr<clients::PoolReader> pool_reader_;
  ads::AdList slots_;
  ads::AdList jobs_;
};

}  // namespace updraft::cli
