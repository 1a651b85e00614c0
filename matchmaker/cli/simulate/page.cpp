#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "matchmaker/cli/format/plot.hpp"
#include "matchmaker/cli/simulate/trials.hpp"
#include "matchmaker/simulate/timeline.hpp"

namespace updraft::cli {
namespace {

using simulate::Period;
using simulate::Timeline;

constexpr std::int64_t kPeriods = 60;
constexpr std::size_t kCurves = 6;
constexpr double kSecondsInDay = 86'400;

constexpr std::string_view kStyle = R"(
body { font: 15px system-ui, sans-serif; color: #222; max-width: 1180px; margin: 1.5em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.15em; margin: 1.2em 0 .3em }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: .5em 2em; align-items: start }
table { border-collapse: collapse; margin: .5em 0 1.5em } td, th { padding: .2em .7em; text-align: right; border-bottom: 1px solid #e4e4e4 }
td:first-child, th:first-child { text-align: left; padding-left: 0 }
figure { margin: 0 } figcaption { font-weight: 600 } figure p { margin: 0 0 .5em 3em; font-size: .9em } p { color: #555 }
i { display: inline-block; width: 1.2em; height: 4px; margin: 0 .3em 3px .6em } span { white-space: nowrap }
svg text { font-size: 11px; fill: #555 } path { fill: none; stroke-linecap: round; stroke-linejoin: round }
.grid { stroke: #e4e4e4 } .target { stroke-dasharray: 4 4 }
)";

std::string as_html(const Table& table) {
  std::string html = "<table>";
  for (const char* tag = "th"; const std::vector<std::string>& row : table.rows()) {
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, html_text(cell));
    html += "</tr>\n";
    tag = "td";
  }
  return html + "</table>\n";
}

Curve share_of(const std::string& name, const simulate::Kind& kind, const Trial& trial,
               std::span<const Period> periods) {
  Curve curve{name, {}};
  for (const Period& period : periods) {
    const double all = std::reduce(period.delivered.begin(), period.delivered.end());
    double delivered = 0;
    double target = 0;
    for (std::size_t account = 0; account < period.delivered.size(); ++account) {
      if (kind.of(trial.replayed.accounts[account]) != name) continue;
      delivered += period.delivered[account];
      target += period.target[account];
    }
    curve.values.push_back(all > 0 ? 100 * delivered / all : std::nan(""));
    curve.targets.push_back(all > 0 ? 100 * target / all : std::nan(""));
  }
  return curve;
}

bool is_shared(const simulate::Replayed& replayed, std::uint32_t partition, const simulate::Kind& kind) {
  std::set<std::string_view> names;
  for (const simulate::Fate& job : replayed.jobs) {
    if (job.started && job.partition == partition) names.insert(kind.of(replayed.accounts[job.account]));
  }
  return names.size() > 1;
}

class Page {
 public:
  explicit Page(std::span<const Trial> trials) : trials_(trials) {
    for (const Trial& trial : trials) period_ = std::max(period_, (trial.figures.seconds + kPeriods - 1) / kPeriods);
    for (const Trial& trial : trials) timelines_.push_back(timeline_of(trial.replayed, trial.policy, period_));
  }

  [[nodiscard]] std::string queue_depth() const {
    Plot plot = empty_plot("Jobs waiting", "");
    for (std::size_t i = 0; i < trials_.size(); ++i)
      plot.curves.push_back({trials_[i].config, timelines_[i].idle_jobs});
    return as_html(plot);
  }

  /// The first trial picks the accounts, so that each has one colour in all plots.
  [[nodiscard]] std::string shares_by(std::size_t kind) const {
    const std::vector<simulate::JobTotals>& largest = trials_.front().figures.by_kind[kind];
    std::string html;
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      const std::vector<policy::Partition>& partitions = trials_[i].policy.partitions;
      for (std::uint32_t index = 0; index < timelines_[i].partitions.size(); ++index) {
        if (partitions.size() > 1 && !is_shared(trials_[i].replayed, index, simulate::kKinds[kind])) continue;
        Plot plot =
            empty_plot(trials_[i].config + (partitions.size() > 1 ? ", partition " + partitions[index].name : ""), "%");
        for (const simulate::JobTotals& tally : std::span(largest).first(std::min(largest.size(), kCurves))) {
          plot.curves.push_back(
              share_of(tally.name, simulate::kKinds[kind], trials_[i], timelines_[i].partitions[index]));
        }
        html += as_html(plot);
      }
    }
    return html;
  }

 private:
  [[nodiscard]] Plot empty_plot(std::string title, std::string unit) const {
    const double period_days = static_cast<double>(period_) / kSecondsInDay;
    return {std::move(title), std::move(unit), period_days, period_days * kPeriods, {}};
  }

  std::span<const Trial> trials_;
  std::int64_t period_ = 1;
  std::vector<Timeline> timelines_;
};

}  // namespace

std::string report_page(std::span<const Trial> trials, std::string_view title) {
  const Page page(trials);
  const std::vector<Table> tables = comparison_of(trials);
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title><style>{1}</style>
<h1>{0}</h1><section>{2}{3}</section>
)",
                                 html_text(title), kStyle, as_html(tables.front()), page.queue_depth());
  for (std::size_t kind = 0, table = 1; kind < simulate::kKinds.size(); ++kind) {
    const bool has_several = trials.front().figures.by_kind[kind].size() > 1;
    if (!has_several && (table > 1 || kind + 1 < simulate::kKinds.size())) continue;
    html += fmt::format(
        "<h2>Share against target, by {}</h2><p>A solid line is the share of the cores in use. The dashed one is what "
        "the "
        "configured shares give, among those who have jobs.</p>\n<section>{}</section>\n{}",
        simulate::kKinds[kind].name, page.shares_by(kind), has_several ? as_html(tables[table++]) : "");
  }
  return html + "</html>\n";
}

}  // namespace updraft::cli
