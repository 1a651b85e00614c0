#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ostream>

#include "host/text/output_file.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/cli/phrases.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/cli/site.hpp"
#include "matchmaker/cli/trials.hpp"
#include "matchmaker/simulate/empty_pool.hpp"
#include "matchmaker/snapshot/identity.hpp"
#include "matchmaker/state/state_file.hpp"

namespace updraft::cli {
namespace {

/// A report must not take the place of what it is made from.
void check_report_path(const SimulateOptions& options) {
  std::vector<std::string> inputs = options.configs;
  inputs.insert(inputs.end(), {options.trace, options.slots, options.state, options.userprio});
  std::error_code missing;
  if (std::ranges::any_of(inputs, [&](const std::string& input) {
        return std::filesystem::equivalent(input, options.report, missing);
      })) {
    throw text::InputError({{options.report}, "this is one of the inputs, which the report would destroy"});
  }
}

ads::AdList read_slots(const SimulateOptions& options, const Console& console) {
  if (options.cores) return simulate::one_machine(*options.cores);
  kernels::Workers workers(kernels::Workers::available());
  std::vector<text::Diagnostic> warnings;
  ads::AdList slots =
      simulate::without_jobs(snapshot::slots_among(read_and_warn({&options.slots, 1}, workers, console), warnings));
  warn(console, warnings);
  if (slots.empty())
    throw text::InputError({{options.slots}, "there are no slots in this file, other than dynamic ones"});
  return slots;
}

void take_records(simulate::Setting& setting, const SimulateOptions& options, const Console& console) {
  if (!options.userprio.empty()) setting.book = read_records(options.userprio, setting.policy, console);
  if (options.state.empty()) return;
  if (!std::filesystem::exists(options.state)) throw text::InputError({{options.state}, "there is no such state"});
  state::StateFile file(options.state, state::StateFile::Access::kRead);
  setting.book = file.book();
  setting.partition_ledgers = file.partition_ledgers();
}

simulate::OnProgress progress_of(const std::string& config, const Console& console) {
  return [&, stopwatch = text::Stopwatch(), silence = 0.0](double fraction) mutable {
    constexpr double kLongestSilence = 2;
    if ((silence += stopwatch.lap()) < kLongestSilence) return;
    silence = 0;
    console.err << fmt::format("{}: {} of the jobs have started\n", text::printable(config), percent(fraction))
                << std::flush;
  };
}

/// By their files' names, unless two share one.
void shorten_names(std::span<Trial> trials) {
  std::set<std::string> names;
  for (const Trial& trial : trials) names.insert(std::filesystem::path(trial.config).filename());
  if (names.size() < trials.size()) return;
  for (Trial& trial : trials) trial.config = std::filesystem::path(trial.config).filename();
}

}  // namespace

void run_simulate(const SimulateOptions& options, const Console& console) {
  if (!options.cores && options.slots.empty())
    throw text::InputError({{"updraft"}, "the pool is missing", "give --cores or --slots"});
  check_report_path(options);
  std::vector<Trial> trials;
  std::vector<std::int64_t> intervals;
  for (const std::string& config : options.configs.empty() ? std::vector<std::string>{""} : options.configs) {
    const Site site({config, options.site.local_name, options.site.runs_commands}, console);
    trials.push_back({config.empty() ? "default" : config, site.policy()});
    intervals.push_back(
        std::max<std::int64_t>(policy::Knobs(site.config()).duration("NEGOTIATOR_INTERVAL").count(), 1));
  }
  std::vector<text::Diagnostic> warnings;
  simulate::Trace trace = simulate::read_trace(options.trace, warnings);
  warn(console, warnings);
  if (options.cores) simulate::ask_only_for_cores(trace);
  const ads::AdList slots = read_slots(options, console);

  // A small pool's cycle is over before a second thread wakes.
  kernels::Workers workers(slots.size() > kernels::kTileSlots ? kernels::Workers::available() : 1);
  const std::unique_ptr<kernels::Backend> backend = kernels::make_cpu_backend(workers);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    simulate::Setting setting{trace, slots, trials[i].policy, intervals[i]};
    take_records(setting, options, console);
    trials[i].replayed = replay(std::move(setting), {*backend, workers}, progress_of(trials[i].config, console));
    trials[i].figures = figures_of(trials[i].replayed);
  }
  if (options.json) print_trials_as_json(trials, console.out);
  shorten_names(trials);
  for (const char* gap = ""; const Table& table : options.json ? std::vector<Table>() : comparison_of(trials)) {
    table.print(console.out << std::exchange(gap, "\n"));
  }
  if (options.report.empty()) return;
  text::replace_file(
      options.report,
      report_page(trials, fmt::format("{} on {} cores", std::filesystem::path(options.trace).filename().string(),
                                      amount(trials.front().replayed.cores))));
}

}  // namespace updraft::cli
