#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "matchmaker/cli/report.hpp"
#include "matchmaker/cli/table.hpp"

namespace updraft::cli {
namespace {

constexpr std::size_t kMatchesShown = 20;
constexpr std::size_t kNamesShown = 5;

std::string counted(std::size_t count, std::string_view noun, std::string_view plural = "s") {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

/// At most two decimals, and none that are 0.
std::string amount(double number) {
  std::string digits = fmt::format("{:.2f}", number);
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits;
}

std::string source_of_time(const Moment& moment) {
  const auto epoch = static_cast<std::time_t>(moment.now);
  const char* source = moment.source == Moment::Source::kOption ? "from --now"
                       : moment.source == Moment::Source::kAds
                           ? "when the ads were saved"
                           : "the clock (a default: the ads have no time, and there is no --now)";
  std::tm fields{};
  ::gmtime_r(&epoch, &fields);
  return fmt::format("{:%F %T} UTC, {}", fields, source);
}

std::string submitters_without_record(const Report& report) {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < report.decisions.submitters.size(); ++i) {
    if (!report.decisions.submitters[i].has_record) names.push_back(report.queue.demand.submitters[i].name);
  }
  if (names.empty()) return "every submitter has a record";
  const std::size_t shown = std::min(names.size(), kNamesShown);
  return fmt::format("no record, so taken as new (marked *): {}{}", fmt::join(std::span(names).first(shown), ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

void print_inputs(const Report& report, std::ostream& out) {
  const NegotiateOptions& options = report.options;
  const snapshot::Pool& pool = report.inputs.pool;
  const snapshot::JobCensus& census = report.queue.census;
  Table table("ll");
  table.add({"Configuration", options.config.empty()
                                  ? "HTCondor's defaults (no --config)"
                                  : options.config + ", and HTCondor's defaults for what it leaves unset"});
  table.add({"Priorities", options.userprio.empty()
                               ? "defaults (no --userprio): no submitter has a record, so all are taken as new"
                               : fmt::format("{}; {}", options.userprio, submitters_without_record(report))});
  table.add({"Time", source_of_time(report.moment)});
  table.add(
      {"Slots", fmt::format("{} of total weight {}, {} on offer{}", pool.slots, amount(pool.weight), pool.offers.size(),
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
struct Tally {
  std::size_t matches = 0;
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
    return {std::move(name),         std::move(priority), std::move(most),      amount(usage),
            std::to_string(matches), amount(weight),      std::to_string(idle), why()};
  }
};

struct Tallies {
  std::vector<Tally> of_submitters;
  std::vector<Tally> of_groups;

  explicit Tallies(const cycle::Decisions& decisions)
      : of_submitters(decisions.submitters.size()), of_groups(decisions.groups.size()) {
    const auto both = [&](std::uint32_t submitter) {
      return std::array{&of_submitters[submitter], &of_groups[decisions.submitters[submitter].group]};
    };
    for (const cycle::Grant& grant : decisions.grants) {
      for (Tally* tally : both(grant.submitter)) {
        ++tally->matches;
        tally->weight += grant.weight;
      }
    }
    for (const cycle::Rejection& rejection : decisions.rejections) {
      for (Tally* tally : both(rejection.submitter)) {
        tally->idle += rejection.jobs;
        tally->idle_by_reason[rejection.refusal.reason()] += rejection.jobs;
      }
    }
  }
};

void print_shares(const Report& report, std::ostream& out) {
  const cycle::Decisions& decisions = report.decisions;
  const policy::GroupTree& groups = report.inputs.policy.groups;
  const bool grouped = groups.has_named_groups();
  const Tallies tallies(decisions);
  std::vector<std::uint32_t> by_priority = ads::all_indices(decisions.submitters.size());
  std::ranges::stable_sort(by_priority, {}, [&](std::uint32_t id) { return decisions.submitters[id].priority; });
  std::vector<policy::GroupId> by_name = ads::all_indices(groups.size());
  std::ranges::sort(by_name, {}, [&](policy::GroupId id) {
    return std::pair(id == policy::kRootGroup, text::lower(groups[id].name));
  });

  Table table("lrrrrrrl");
  table.add({grouped ? "Group, submitter" : "Submitter", "Priority", grouped ? "Quota, ceiling" : "Ceiling", "In use",
             "Matched", "Weight", "Idle", "Why"});
  for (const policy::GroupId group : by_name) {
    const cycle::GroupOutcome& outcome = decisions.groups[group];
    if (grouped) table.add(tallies.of_groups[group].row(groups[group].name, "", amount(outcome.quota), outcome.usage));
    for (const std::uint32_t id : by_priority) {
      const cycle::SubmitterOutcome& submitter = decisions.submitters[id];
      if (submitter.group != group) continue;
      const bool marked = !submitter.has_record && !report.options.userprio.empty();
      table.add(tallies.of_submitters[id].row(
          fmt::format("{}{}{}", grouped ? "  " : "", report.queue.demand.submitters[id].name, marked ? " *" : ""),
          fmt::format("{:.2f}", submitter.priority), submitter.ceiling ? amount(*submitter.ceiling) : "",
          submitter.usage));
    }
  }
  table.print(out);
}

void print_matches(const Report& report, std::ostream& out) {
  const std::vector<cycle::Grant>& grants = report.decisions.grants;
  const std::size_t shown = report.options.lists_matches ? grants.size() : std::min(grants.size(), kMatchesShown);
  Table table("llll");
  table.add({"Job", "Submitter", "Slot", ""});
  for (std::size_t i = 0; i < shown; ++i) {
    const snapshot::Offer& offer = report.inputs.pool.offers[grants[i].offer];
    const std::optional<double> cores = grants[i].cores;
    const std::string note = !offer.holder.empty() ? "preempts " + offer.holder
                             : cores ? fmt::format("may take {} core{}", amount(*cores), *cores == 1 ? "" : "s")
                                     : "";
    table.add(
        {report.granted_jobs[i].text(), report.queue.demand.submitters[grants[i].submitter].name, offer.name, note});
  }
  table.print(out);
  if (shown < grants.size())
    out << fmt::format("... and {} more, which --matches or --json lists\n", grants.size() - shown);
}

void print_totals(const Report& report, std::ostream& out) {
  const std::size_t matches = report.decisions.grants.size();
  const Seconds& seconds = report.seconds;
  out << fmt::format("{}, and {} left idle.\n", counted(matches, "match", "es"),
                     counted(report.queue.census.idle - matches, "job"));
  out << fmt::format(
      "Seconds on the {}: read {:.3f}, autocluster {:.3f}, matrix {:.3f}, negotiate {:.3f}, total {:.3f}\n",
      report.backend == "cpu" ? "CPU" : "GPU", seconds.read, seconds.autocluster, seconds.matrix, seconds.negotiate,
      seconds.total());
  if (report.decisions.reference_pairs > 0) {
    out << counted(report.decisions.reference_pairs, "pair")
        << " took the slow route, through the reference evaluator.\n";
  }
}

}  // namespace

void print_summary(const Report& report, std::ostream& out) {
  print_inputs(report, out);
  if (!report.decisions.submitters.empty()) print_shares(report, out << '\n');
  if (!report.decisions.grants.empty()) print_matches(report, out << '\n');
  print_totals(report, out << '\n');
}

}  // namespace updraft::cli
