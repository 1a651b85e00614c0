#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "matchmaker/cli/explain/views.hpp"
#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/format/table.hpp"

namespace updraft::cli {
namespace {

using explain::IdleCause;
using explain::Tally;

constexpr std::size_t kRowsShown = 15;

const char* meaning_of(IdleCause cause) {
  constexpr std::array kMeanings = {"start in this cycle",
                                    "",
                                    "no slot passes their Requirements",
                                    "their slots refuse them, drain or are offline",
                                    "their slots are in use or taken",
                                    "others come first",
                                    "their submitter is at its ceiling",
                                    "their group is at its quota",
                                    "a limit is used up",
                                    "a knob leaves them out",
                                    "their usage has reached a cap"};
  return kMeanings[static_cast<std::size_t>(cause)];
}

/// As `explain` takes it.
auto namer_for(const explain::Inquiry& inquiry) {
  return [&schedds = inquiry.queue.demand.schedds,
          has_several = inquiry.has_several_schedds()](const negotiation::StartedJob& job) {
    return (has_several ? schedds[job.schedd] + '#' : "") + job.job.id.text();
  };
}

/// The first tally of each cause, with the jobs of all, and the count of their submitters.
std::vector<std::pair<Tally, std::size_t>> by_cause(std::span<const Tally> tallies) {
  std::map<IdleCause, std::pair<Tally, std::set<std::uint32_t>>> sums;
  for (const Tally& tally : tallies) {
    const auto [entry, added] = sums.try_emplace(tally.diagnosis.cause, tally, std::set<std::uint32_t>());
    if (!added) entry->second.first.jobs += tally.jobs;
    entry->second.second.insert(tally.submitter);
  }
  std::vector<std::pair<Tally, std::size_t>> rows;
  for (const auto& [cause, sum] : sums) rows.emplace_back(sum.first, sum.second.size());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first.jobs; });
  return rows;
}

}  // namespace

void print_tallies(const explain::Inquiry& inquiry, std::span<const Tally> tallies, std::ostream& out) {
  if (tallies.empty()) {
    out << "No job is idle.\n";
    return;
  }
  const auto job_name = namer_for(inquiry);
  Table causes("lrrll");
  causes.add({"Cause", "Jobs", "Submitters", "Such as", ""});
  for (const auto& [sum, submitters] : by_cause(tallies)) {
    causes.add({name_of(sum.diagnosis.cause), std::to_string(sum.jobs), std::to_string(submitters),
                job_name(sum.example), meaning_of(sum.diagnosis.cause)});
  }
  causes.print(out);
  Table submitters("lrrll");
  submitters.add({"Submitter", "Priority", "Jobs", "Such as", "Cause"});
  for (const Tally& tally : tallies.first(std::min(tallies.size(), kRowsShown))) {
    submitters.add({inquiry.queue.demand.submitters[tally.submitter].name,
                    fmt::format("{:.2f}", inquiry.decisions.submitters[tally.submitter].priority),
                    std::to_string(tally.jobs), job_name(tally.example),
                    fmt::format("{}{}{}", name_of(tally.diagnosis.cause), tally.diagnosis.subject.empty() ? "" : ": ",
                                tally.diagnosis.subject)});
  }
  submitters.print(out << '\n');
  if (tallies.size() > kRowsShown)
    out << fmt::format("... and {} more, which --submitter or --json lists\n", tallies.size() - kRowsShown);
  out << "\n'updraft explain JOB' says what would change a job's cause.\n";
}

void print_tallies_as_json(const explain::Inquiry& inquiry, std::span<const Tally> tallies, std::ostream& out) {
  const auto job_name = namer_for(inquiry);
  const auto of_cause = [](const std::pair<Tally, std::size_t>& sum) -> json::object {
    return {{"cause", name_of(sum.first.diagnosis.cause)}, {"jobs", sum.first.jobs}, {"submitters", sum.second}};
  };
  const auto of_submitter = [&](const Tally& tally) -> json::object {
    return {{"submitter", inquiry.queue.demand.submitters[tally.submitter].name},
            {"cause", name_of(tally.diagnosis.cause)},
            {"subject", tally.diagnosis.subject.empty() ? nullptr : json::value(tally.diagnosis.subject)},
            {"jobs", tally.jobs},
            {"job", job_name(tally.example)}};
  };
  print_json(
      json::object{{"causes", rows_of(by_cause(tallies), of_cause)}, {"submitters", rows_of(tallies, of_submitter)}},
      out);
}

}  // namespace updraft::cli
