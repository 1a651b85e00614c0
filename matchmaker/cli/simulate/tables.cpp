#include <fmt/core.h>

#include <algorithm>

#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/simulate/trials.hpp"

namespace updraft::cli {
namespace {

using simulate::kKinds;

constexpr std::size_t kAccountsShown = 10;

Table totals_of(std::span<const Trial> trials) {
  Table table('l' + std::string(trials.size(), 'r'));
  const auto add = [&](const char* label, const auto& cell) {
    std::vector<std::string> row{label};
    std::ranges::transform(trials, std::back_inserter(row), cell);
    table.add(std::move(row));
  };
  add("Configuration", &Trial::config);
  add("Jobs completed", [](const Trial& trial) { return std::to_string(trial.figures.all.completed); });
  add("Jobs that never fit", [](const Trial& trial) { return std::to_string(trial.figures.all.never_fit); });
  if (trials.front().replayed.jobs_skipped > 0) {
    add("Jobs that need no match", [](const Trial& trial) { return std::to_string(trial.replayed.jobs_skipped); });
  }
  add("Core hours", [](const Trial& trial) { return fmt::format("{:.0f}", trial.figures.all.core_seconds / 3600); });
  add("Time to the last end", [](const Trial& trial) { return duration(trial.figures.seconds); });
  add("Utilisation", [](const Trial& trial) { return percent(trial.figures.utilisation); });
  add("Median wait", [](const Trial& trial) { return duration(trial.figures.all.median_wait); });
  add("95th percentile of waits", [](const Trial& trial) { return duration(trial.figures.all.wait_95); });
  return table;
}

Table accounts_of(std::span<const Trial> trials, std::size_t kind) {
  const std::vector<simulate::JobTotals>& all = trials.front().figures.by_kind[kind];
  Table table('l' + std::string(1 + 3 * trials.size(), 'r'));
  std::vector<std::string> row{
      fmt::format("By {}{}", kKinds[kind].name,
                  all.size() > kAccountsShown ? fmt::format(", {} of {}", kAccountsShown, all.size()) : "")};
  row.emplace_back("Share");
  for (const Trial& trial : trials)
    row.insert(row.end(), {trials.size() > 1 ? trial.config + ": contended" : "Contended", "Median wait", "95th"});
  table.add(row);
  for (const simulate::JobTotals& first : std::span(all).first(std::min(all.size(), kAccountsShown))) {
    row = {first.name, percent(first.share)};
    for (const Trial& trial : trials) {
      const simulate::JobTotals& tally =
          *std::ranges::find(trial.figures.by_kind[kind], first.name, &simulate::JobTotals::name);
      const auto wait = [&](std::int64_t seconds) { return tally.completed > 0 ? duration(seconds) : "never ran"; };
      row.insert(row.end(), {percent(tally.contended_share), wait(tally.median_wait), wait(tally.wait_95)});
    }
    table.add(row);
  }
  return table;
}

json::object with_figures(json::object row, const simulate::JobTotals& tally) {
  row.insert({{"jobs_completed", tally.completed},
              {"jobs_never_fit", tally.never_fit},
              {"core_seconds", tally.core_seconds},
              {"wait_median", tally.median_wait},
              {"wait_p95", tally.wait_95}});
  return row;
}

json::object trial_as_json(const Trial& trial) {
  json::object row = with_figures({{"config", trial.config}}, trial.figures.all);
  row.insert({{"jobs_skipped", trial.replayed.jobs_skipped},
              {"utilisation", trial.figures.utilisation},
              {"cores", trial.replayed.cores},
              {"seconds", trial.figures.seconds},
              {"cycles", trial.replayed.cycles},
              {"has_quick_rounds", trial.quick_rounds.has_value()},
              {"quick_rounds", trial.replayed.quick_rounds}});
  for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
    row[std::string(kKinds[kind].name) + 's'] =
        rows_of(trial.figures.by_kind[kind], [](const simulate::JobTotals& tally) {
          return with_figures(
              {{"name", tally.name}, {"share", tally.share}, {"contended_share", tally.contended_share}}, tally);
        });
  }
  return row;
}

}  // namespace

std::vector<Table> comparison_of(std::span<const Trial> trials) {
  std::vector<Table> tables{totals_of(trials)};
  for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
    if (trials.front().figures.by_kind[kind].size() > 1) tables.push_back(accounts_of(trials, kind));
  }
  return tables;
}

void print_trials_as_json(std::span<const Trial> trials, std::ostream& out) {
  print_json(rows_of(trials, trial_as_json), out);
}

}  // namespace updraft::cli
