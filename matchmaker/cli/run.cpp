#include "matchmaker/cli/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ostream>
#include <utility>

#include "host/config/reader.hpp"
#include "kernels/auto/auto_backend.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/timed_backend.hpp"
#include "matchmaker/pool/identity.hpp"
#include "matchmaker/pool/pool_time.hpp"

namespace updraft::cli {
namespace {

std::optional<double> gpu_crossover() {
  const config::Environment environment = config::process_environment();
  const auto set = environment.find("UPDRAFT_GPU_CROSSOVER");
  return set != environment.end() ? std::optional(parse_number(set->second, '$' + set->first)) : std::nullopt;
}

}  // namespace

std::unique_ptr<kernels::Backend> make_backend(std::string_view name, kernels::Workers& workers,
                                               std::function<void(const std::string&)> on_fallback) {
  if (name == "cuda") return kernels::make_cuda_backend();
  if (name == "cpu") return kernels::make_cpu_backend(workers);
  return kernels::make_auto_backend(kernels::make_cpu_backend(workers),
                                    {{kernels::make_cuda_backend, std::move(on_fallback)}, gpu_crossover()});
}

std::map<std::string, double> Seconds::by_phase() const {
  std::map<std::string, double> phases{{"read", read},           {"autocluster", autocluster}, {"matrix", matrix},
                                       {"negotiate", negotiate}, {"total", total()},           {"kernels", kernels}};
  for (auto& [name, seconds] : phases) seconds = std::round(seconds * 1e6) / 1e6;
  return phases;
}

double parse_number(const std::string& word, const std::string& source) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc() && *end == '\0') return value;
  throw base::InputError({{source}, fmt::format("'{}' is not a number", word)});
}

classad::Epoch clock_time() {
  return classad::Epoch{std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())};
}

void warn(const Console& console, std::span<const base::Diagnostic> warnings) {
  for (const base::Diagnostic& warning : warnings) warn(console, warning);
}

void warn(const Console& console, const base::Diagnostic& warning) {
  console.err << base::format(warning, base::Severity::kWarning) << '\n';
}

ads::AdList read_and_warn(std::span<const std::string> paths, kernels::Workers& workers, const Console& console,
                          ads::Purpose purpose) {
  return with_warnings(console,
                       [&](auto& warnings) { return ads::AdList(ads::read_ads(paths, workers, warnings, purpose)); });
}

Run::Run(const PoolOptions& options, const Console& console, std::vector<std::string> other_files, ads::Purpose purpose)
    : options_(options),
      console_(console),
      purpose_(purpose),
      workers_(options.engine.threads.value_or(kernels::Workers::available())),
      backend_(
          make_backend(options.engine.backend, workers_,
                       [&console](const std::string& cause) { warn(console, base::Diagnostic{{"updraft"}, cause}); })),
      timed_backend_(timed(*backend_, kernel_seconds_)) {
  if (options.collectors.empty() && (options.slots.empty() || options.jobs.empty())) {
    throw base::InputError({{"updraft"}, "the ads are missing", "give --slots and --jobs, or --pool"});
  }
  other_files.push_back(options.slots);
  if (std::ranges::count(other_files, "-") + std::ranges::count(options.jobs, "-") > 1) {
    throw base::InputError(
        {{"updraft"}, "only one file can be '-', the standard input", "use <(COMMAND) for the others"});
  }
  end_phase(&Seconds::matrix);  // Starting a device.
}

void Run::read_pool(const std::function<config::Config()>& site_config, const policy::Policy* policy) {
  if (!options_.collectors.empty()) {
    pool_reader_ = std::make_unique<clients::PoolReader>(
        site_config(), config::Setting{"--pool", options_.collectors, {"--pool"}}, policy, warnings_);
  }
  const ads::AdList slot_ads = pool_reader_ ? pool_reader_->slots().copy() : read({&options_.slots, 1});
  const ads::AdList job_ads = pool_reader_ ? pool_reader_->jobs("true") : read(options_.jobs);
  end_phase(&Seconds::read);
  base::Diagnostics of_jobs;
  workers_.run(
      {[&] { slots_ = pool::slots_among(slot_ads, warnings_); }, [&] { jobs_ = pool::jobs_among(job_ads, of_jobs); }});
  warnings_.insert(warnings_.end(), of_jobs.begin(), of_jobs.end());
  if (slots_.empty())
    warnings_.push_back({{options_.slots + options_.collectors},
                         pool_reader_ ? "this pool has no slots" : "there are no slots in this file"});
  flush_warnings();
}

void Run::flush_warnings() { warn(console_, std::exchange(warnings_, {})); }

Moment Run::moment() const {
  if (options_.now) return {classad::Epoch{*options_.now}, Moment::Source::kOption};
  if (pool_reader_) return {clock_time(), Moment::Source::kPool};
  const auto saved = with_warnings(console_, [&](auto& warnings) { return pool::time_of(slots_, jobs_, warnings); });
  if (!saved) return {clock_time(), Moment::Source::kClock};
  constexpr std::int64_t kMostLead = 86'400;
  if (purpose_ == ads::Purpose::kChangeState &&
      static_cast<std::int64_t>(*saved) - kMostLead > static_cast<std::int64_t>(clock_time())) {
    throw base::InputError(
        {{options_.slots},
         fmt::format("the ads' time, {}, is over a day ahead of this machine's clock, so the state is left as it is",
                     date(static_cast<std::int64_t>(*saved))),
         "give the right time with --now"});
  }
  return {*saved, Moment::Source::kAds};
}

void Run::end_phase(double Seconds::* phase) {
  seconds_.*phase += stopwatch_.lap() - kernel_seconds_;
  seconds_.kernels += kernel_seconds_;
  seconds_.matrix += std::exchange(kernel_seconds_, 0);
}

}  // namespace updraft::cli
