#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ostream>

#include "host/base/output_file.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/accounting/store/state_file.hpp"
#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/cli/simulate/trials.hpp"
#include "matchmaker/cli/single_cycle_accounts.hpp"
#include "matchmaker/pool/identity.hpp"
#include "matchmaker/pool/slots/emptied_slots.hpp"
#include "matchmaker/simulate/one_machine.hpp"

namespace updraft::cli {
namespace {

/// So that a slip of the hand costs no trace or policy.
void check_report_path(const std::filesystem::path& path) {
  std::error_code missing;
  if (!is_regular_file(path, missing) || is_empty(path) || base::lower(path.extension().string()).starts_with(".htm"))
    return;
  throw base::InputError({{path},
                          "this file is there already, and the report would destroy it",
                          "name a new file, or one that ends in .html"});
}

ads::AdList read_slots(const SimulateOptions& options, const Console& console) {
  if (options.cores) return simulate::one_machine(*options.cores);
  kernels::Workers workers(kernels::Workers::available());
  const ads::AdList all = read_and_warn({&options.slots, 1}, workers, console);
  auto slots =
      with_warnings(console, [&](auto& warnings) { return pool::without_jobs(pool::slots_among(all, warnings)); });
  if (slots.empty())
    throw base::InputError({{options.slots}, "there are no slots in this file, other than dynamic ones"});
  return slots;
}

void take_records(simulate::Scenario& scenario, const SimulateOptions& options, const Console& console) {
  if (!options.userprio.empty()) scenario.records = read_records(options.userprio, scenario.policy, console);
  if (options.state.empty()) return;
  require_state(options.state);
  store::StateFile file(options.state, store::StateFile::Access::kRead);
  scenario.records = file.records();
  scenario.histories = file.histories();
}

simulate::OnProgress progress_of(const std::string& config, const Console& console) {
  return [&, stopwatch = base::Stopwatch(), silence = 0.0](double fraction) mutable {
    constexpr double kLongestSilence = 2;
    silence += stopwatch.lap();
    if (silence < kLongestSilence) return;
    silence = 0;
    console.err << fmt::format("{}: {} of the jobs have started\n", base::printable(config), percent(fraction))
                << std::flush;
  };
}

void print_comparison(std::span<const Trial> trials, std::ostream& out) {
  for (const char* gap = ""; const Table& table : comparison_of(trials)) table.print(out << std::exchange(gap, "\n"));
}

/// By their files' names, unless two share one.
void name_for_people(std::span<Trial> trials) {
  std::set<std::filesystem::path> paths;
  std::set<std::filesystem::path> names;
  for (const Trial& trial : trials) names.insert(paths.emplace(trial.config).first->filename());
  for (Trial& trial : trials) {
    if (names.size() == paths.size()) trial.config = std::filesystem::path(trial.config).filename();
    if (trial.quick_rounds) trial.config += ", quick rounds";
  }
}

std::vector<Trial> trials_for(const SimulateOptions& options, const Console& console) {
  std::vector<Trial> trials;
  for (const std::string& config : options.configs.empty() ? std::vector<std::string>{""} : options.configs) {
    const Configuration site({config, options.site.local_name, options.site.runs_commands}, console);
    Trial trial{config.empty() ? "default" : config, site.policy()};
    if (options.reuses_claims) {
      const char* knob = site.config().find("STARTD.CLAIM_WORKLIFE") ? "STARTD.CLAIM_WORKLIFE" : "CLAIM_WORKLIFE";
      trial.claim_worklife = policy::Knobs(site.config()).duration(knob).count();
    }
    trials.push_back(trial);
    if (!options.tries_quick_rounds) continue;
    trial.quick_rounds = policy::pace_of_rounds(site.config());
    if (trial.quick_rounds) {
      trials.push_back(std::move(trial));
    } else {
      warn(console, {{site.source()}, "UPDRAFT_QUICK_ROUNDS is false here, so quick rounds are not tried"});
    }
  }
  return trials;
}

}  // namespace

void run_simulate(const SimulateOptions& options, const Console& console) {
  if (!options.cores && options.slots.empty())
    throw base::InputError({{"updraft"}, "the pool is missing", "give --cores or --slots"});
  check_report_path(options.report);
  std::vector<Trial> trials = trials_for(options, console);
  auto trace = with_warnings(console, [&](auto& warnings) { return simulate::read_trace(options.trace, warnings); });
  if (options.cores) simulate::ask_only_for_cores(trace);
  const ads::AdList slots = read_slots(options, console);

  // A small pool's cycle is over before a second thread wakes.
  kernels::Workers workers(slots.size() > kernels::kTileSlots ? kernels::Workers::available() : 1);
  const std::unique_ptr<kernels::Backend> backend = kernels::make_cpu_backend(workers);
  for (Trial& trial : trials) {
    simulate::Scenario scenario{trace, slots, trial.policy, {}, {}, trial.quick_rounds, trial.claim_worklife};
    take_records(scenario, options, console);
    trial.replayed = replay(std::move(scenario), {*backend, workers}, progress_of(trial.config, console));
    warn(console, trial.replayed.warnings);
    trial.figures = figures_of(trial.replayed);
    if (trial.figures.all.never_fit > trial.figures.all.completed)
      warn(console,
           {{options.trace},
            "most of these jobs never fit",
            options.cores ? "give more --cores" : "'updraft explain' tells why, for such a job while it is idle"});
  }
  if (options.json) print_trials_as_json(trials, console.out);
  name_for_people(trials);
  if (!options.json) print_comparison(trials, console.out);
  if (options.report.empty()) return;
  base::replace_file(
      options.report,
      report_page(trials, fmt::format("{} on {} cores", std::filesystem::path(options.trace).filename().string(),
                                      amount(trials.front().replayed.cores))));
}

}  // namespace updraft::cli
