#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"
#include "matchmaker/cli/negotiate/report.hpp"
#include "matchmaker/cli/userprio/trees.hpp"

namespace updraft::cli {
namespace {

constexpr std::size_t kMatchesShown = 20;
constexpr std::size_t kNamesShown = 5;

std::string source_of_time(const Moment& moment) {
  constexpr std::array kSources = {"from --now", "when the ads were saved", "when the ads were fetched",
                                   "the clock (a default: the ads have no time, and there is no --now)"};
  const char* source = kSources[static_cast<std::size_t>(moment.source)];
  return fmt::format("{}, {}", date(static_cast<std::int64_t>(moment.now)), source);
}

std::string submitters_without_record(const Report& report) {
  std::vector<std::string_view> names;
  for (SubmitterId i{}; i < report.decisions.submitters.size(); ++i) {
    if (!report.has_record(i)) names.push_back(report.queue.demand.submitters[i].name);
  }
  if (names.empty()) return "every submitter has a record";
  const std::size_t shown = std::min(names.size(), kNamesShown);
  return fmt::format("no record, so taken as new (marked *): {}{}", fmt::join(std::span(names).first(shown), ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

void print_inputs(const Report& report, std::ostream& out) {
  const pool::Pool& pool = report.inputs.pool;
  const pool::JobCensus& census = report.queue.census;
  Table table("ll");
  const std::string records = report.options.source_of_records();
  table.add({"Configuration", report.cycle.site.source()});
  table.add({"Priorities",
             records.empty() ? "defaults (no --userprio or --state): no submitter has a record, so all are taken as new"
                             : fmt::format("{}; {}", records, submitters_without_record(report))});
  table.add({"Time", source_of_time(report.cycle.moment)});
  table.add(
      {"Slots",
       fmt::format("{} of total weight {}, {} on offer{}", pool.slots, amount(pool.weight), pool.candidates.size(),
                   pool.excluded_slots > 0
                       ? fmt::format("; NEGOTIATOR_SLOT_CONSTRAINT leaves out {} more", pool.excluded_slots)
                       : "")});
  table.add(
      {"Jobs", fmt::format("{} idle in {}, {} running, {} held or finished", census.idle,
                           counted(report.queue.autoclusters, "autocluster"), census.running, census.in_other_states)});
  std::vector<std::string> apart;
  for (const auto& [universe, count] : census.by_unmatched_universe)
    apart.push_back(fmt::format("{} {}", count, universe));
  if (!apart.empty())
    table.add({"", fmt::format("counted apart and not matched, by universe: {}", fmt::join(apart, ", "))});
  table.print(out);
}

/// What a cycle did for a submitter or a group.
struct Totals {
  std::size_t matches = 0;
  std::size_t jobs = 0;
  double weight = 0;
  std::size_t idle = 0;
  std::map<std::string, std::size_t> idle_by_reason;

  [[nodiscard]] std::string why() const {
    std::vector<std::pair<std::string, std::size_t>> reasons(idle_by_reason.begin(), idle_by_reason.end());
    std::ranges::stable_sort(reasons, std::greater(), [](const auto& reason) { return reason.second; });
    std::vector<std::string> parts;
    for (const auto& [reason, jobs] : reasons)
      parts.push_back(reasons.size() == 1 ? reason : fmt::format("{} ({})", reason, jobs));
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  [[nodiscard]] std::vector<std::string> row(std::string name, std::string priority, std::string most,
                                             double usage) const {
    return {std::move(name), std::move(priority),  std::move(most),      amount(usage), std::to_string(matches),
            amount(weight),  std::to_string(jobs), std::to_string(idle), why()};
  }
};

struct Tallies {
  std::vector<Totals> of_submitters;
  std::vector<Totals> of_groups;

  explicit Tallies(const negotiation::Decisions& decisions)
      : of_submitters(decisions.submitters.size()), of_groups(decisions.groups.size()) {
    const auto both = [&](SubmitterId submitter) {
      return std::array{&of_submitters[submitter], &of_groups[decisions.submitters[submitter].group]};
    };
    for (const negotiation::Match& match : decisions.matches) {
      for (Totals* tally : both(match.submitter)) {
        ++tally->matches;
        tally->jobs += 1 + match.also_starts.size();
        tally->weight += match.weight;
      }
    }
    for (const negotiation::Rejection& rejection : decisions.rejections) {
      for (Totals* tally : both(rejection.submitter)) {
        tally->idle += rejection.jobs;
        tally->idle_by_reason[rejection.refusal.reason()] += rejection.jobs;
      }
    }
  }
};

void print_shares(const Report& report, std::ostream& out) {
  const negotiation::Decisions& decisions = report.decisions;
  const policy::GroupTree& groups = report.inputs.policy.groups;
  const bool grouped = groups.has_named_groups();
  const Tallies tallies(decisions);
  std::vector<std::uint32_t> by_priority = ads::all_indices(decisions.submitters.size());
  std::ranges::stable_sort(by_priority, {}, [&](std::uint32_t id) { return decisions.submitters[id].priority; });
  std::vector<policy::GroupId> by_name = ads::all_indices(groups.size());
  std::ranges::sort(by_name, {}, [&](policy::GroupId id) {
    return std::pair(id == policy::kRootGroup, base::lower(groups[id].name));
  });

  Table table("lrrrrrrrl");
  table.add({grouped ? "Group, submitter" : "Submitter", "Priority", grouped ? "Quota, ceiling" : "Ceiling", "In use",
             "Matched", "Weight", "Start", "Idle", "Why"});
  for (const policy::GroupId group : by_name) {
    const negotiation::GroupOutcome& outcome = decisions.groups[group];
    if (grouped) table.add(tallies.of_groups[group].row(groups[group].name, "", amount(outcome.quota), outcome.usage));
    for (const std::uint32_t id : by_priority) {
      const negotiation::SubmitterOutcome& submitter = decisions.submitters[id];
      if (submitter.group != group) continue;
      const bool marked = !report.has_record(SubmitterId(id)) && !report.options.source_of_records().empty();
      table.add(tallies.of_submitters[id].row(
          fmt::format("{}{}{}", grouped ? "  " : "", report.queue.demand.submitters[id].name, marked ? " *" : ""),
          fmt::format("{:.2f}", submitter.priority), submitter.ceiling ? amount(*submitter.ceiling) : "",
          submitter.usage));
    }
  }
  table.print(out);
}

std::string note_on(const Report& report, const negotiation::Match& match) {
  const pool::CandidateSlot& candidate = report.inputs.pool.candidates[match.candidate];
  if (!candidate.holder.empty()) return "preempts " + candidate.holder;
  if (!match.cores) return "";
  const std::string cores = fmt::format("may take {} core{}", amount(*match.cores), *match.cores == 1 ? "" : "s");
  return match.also_starts.empty()
             ? cores
             : fmt::format("{}, and also starts {}", cores, counted(match.also_starts.size(), "job"));
}

void print_matches(const Report& report, std::ostream& out) {
  const std::vector<negotiation::Match>& matches = report.decisions.matches;
  const std::size_t shown = report.options.lists_matches ? matches.size() : std::min(matches.size(), kMatchesShown);
  Table table("llll");
  table.add({"Job", "Submitter", "Slot", ""});
  for (std::size_t i = 0; i < shown; ++i) {
    const negotiation::StartedJob& job = report.fates.started[i].front();
    const std::string schedd = report.has_several_schedds() ? report.queue.demand.schedds[job.schedd] + '#' : "";
    table.add({schedd + job.job.id.text(), report.queue.demand.submitters[matches[i].submitter].name,
               report.inputs.pool.candidates[matches[i].candidate].name, note_on(report, matches[i])});
  }
  table.print(out);
  if (shown < matches.size())
    out << fmt::format("... and {} more, which --matches or --json lists\n", matches.size() - shown);
}

void print_totals(const Report& report, std::ostream& out) {
  const std::size_t matches = report.decisions.matches.size();
  const Seconds& seconds = report.cycle.run.seconds();
  std::size_t started = 0;
  for (const std::vector<negotiation::StartedJob>& jobs : report.fates.started) started += jobs.size();
  out << fmt::format("{}, {} to start, {} left idle.\n", counted(matches, "match", "es"), counted(started, "job"),
                     report.queue.census.idle - started);
  out << fmt::format(
      "Seconds on the {}: read {:.3f}, autocluster {:.3f}, matrix {:.3f}, negotiate {:.3f}, total {:.3f}\n",
      report.cycle.run.backend_name() == "cpu" ? "CPU" : "GPU", seconds.read, seconds.autocluster, seconds.matrix,
      seconds.negotiate, seconds.total());
  if (report.decisions.reference_pairs > 0) {
    out << counted(report.decisions.reference_pairs, "pair")
        << " took the slow route, through the reference evaluator.\n";
  }
}

}  // namespace

void print_summary(const Report& report, std::ostream& out) {
  print_inputs(report, out);
  if (!report.decisions.submitters.empty()) print_shares(report, out << '\n');
  if (!report.inputs.policy.partitions.empty()) print_trees(*report.inputs.histories, out << '\n');
  if (!report.decisions.matches.empty()) print_matches(report, out << '\n');
  print_totals(report, out << '\n');
}

}  // namespace updraft::cli
