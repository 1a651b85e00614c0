#include <fmt/core.h>

#include <algorithm>
#include <sstream>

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
  const std::vector<simulate::Tally>& all = trials.front().figures.by_kind[kind];
  Table table('l' + std::string(1 + 3 * trials.size(), 'r'));
  std::vector<std::string> row{
      fmt::format("By {}{}", kKinds[kind].name,
                  all.size() > kAccountsShown ? fmt::format(", {} of {}", kAccountsShown, all.size()) : "")};
  row.emplace_back("Share");
  for (const Trial& trial : trials)
    row.insert(row.end(), {trials.size() > 1 ? trial.config + ": contended" : "Contended", "Median wait", "95th"});
  table.add(row);
  for (const simulate::Tally& first : std::span(all).first(std::min(all.size(), kAccountsShown))) {
    row = {first.name, percent(first.share)};
    for (const Trial& trial : trials) {
      const simulate::Tally& tally =
          *std::ranges::find(trial.figures.by_kind[kind], first.name, &simulate::Tally::name);
      const auto wait = [&](std::int64_t seconds) { return tally.completed > 0 ? duration(seconds) : "never ran"; };
      row.insert(row.end(), {percent(tally.contended_share), wait(tally.median_wait), wait(tally.wait_95)});
    }
    table.add(row);
  }
  return table;
}

std::string fields_of(const simulate::Tally& tally) {
  return fmt::format(
      R"("jobs_completed": {}, "jobs_never_fit": {}, "core_seconds": {}, "wait_median": {}, "wait_p95": {})",
      tally.completed, tally.never_fit, json_number(tally.core_seconds), tally.median_wait, tally.wait_95);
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
  print_objects(out, trials.size(), [&](std::size_t index) {
    const Trial& trial = trials[index];
    std::ostringstream fields;
    fields << fmt::format(
        R"("config": {}, {}, "jobs_skipped": {}, "utilisation": {}, "cores": {}, "seconds": {}, "cycles": {})",
        json_string(trial.config), fields_of(trial.figures.all), trial.replayed.jobs_skipped,
        json_number(trial.figures.utilisation), json_number(trial.replayed.cores), trial.figures.seconds,
        trial.replayed.cycles);
    for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
      const std::vector<simulate::Tally>& tallies = trial.figures.by_kind[kind];
      print_objects(fields << ",\n \"" << kKinds[kind].name << "s\": ", tallies.size(), [&](std::size_t i) {
        return fmt::format(R"("name": {}, "share": {}, "contended_share": {}, {})", json_string(tallies[i].name),
                           json_number(tallies[i].share), json_number(tallies[i].contended_share),
                           fields_of(tallies[i]));
      });
    }
    return fields.str();
  });
  out << '\n';
}

}  // namespace updraft::cli
