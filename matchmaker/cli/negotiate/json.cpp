#include <fmt/format.h>

#include <ostream>

#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/negotiate/report.hpp"
#include "matchmaker/cli/userprio/trees.hpp"

namespace updraft::cli {
namespace {

/// With the schedd if there are several, since each counts its clusters from 1.
std::string job_fields(const Report& report, const cycle::StartedJob& job) {
  const std::string id = fmt::format(R"("job": "{}")", job.job.id.text());
  return report.has_several_schedds() ? id + R"(, "schedd": )" + json_string(report.queue.demand.schedds[job.schedd])
                                      : id;
}

std::string also_starts(std::span<const cycle::StartedJob> jobs) {
  std::string list;
  for (const cycle::StartedJob& job : jobs)
    list.append(list.empty() ? "\"" : ", \"").append(job.job.id.text()).append("\"");
  return R"(, "also_starts": [)" + list + ']';
}

}  // namespace

void print_json(const Report& report, std::ostream& out) {
  const cycle::Decisions& decisions = report.decisions;
  std::vector<std::string> submitters;
  for (const snapshot::Submitter& submitter : report.queue.demand.submitters)
    submitters.push_back(json_string(submitter.name));

  out << '{';
  print_objects(out << R"("matches": )", decisions.grants.size(), [&](std::size_t i) {
    const cycle::Grant& grant = decisions.grants[i];
    const snapshot::Offer& offer = report.inputs.pool.offers[grant.offer];
    std::string fields =
        fmt::format(R"({}, "submitter": {}, "slot": {})", job_fields(report, report.fates.started[i].front()),
                    submitters[grant.submitter], json_string(offer.name));
    if (grant.cores)
      fields +=
          R"(, "cores": )" + json_number(*grant.cores) + also_starts(std::span(report.fates.started[i]).subspan(1));
    if (!offer.holder.empty()) fields += R"(, "preempts": )" + json_string(offer.holder);
    return fields;
  });
  std::vector<cycle::StartedJob> first_jobs(decisions.rejections.size());
  for (const cycle::IdleJobs& idle : report.fates.idle) {
    if (idle.request != idle.rejection->request) continue;
    first_jobs[static_cast<std::size_t>(idle.rejection - decisions.rejections.data())] = {
        idle.jobs.front(), report.queue.demand.submitters[idle.submitter].requests[idle.request].schedd};
  }
  std::map<std::string, std::string> reasons;
  print_objects(out << ",\n " << R"("rejections": )", decisions.rejections.size(), [&](std::size_t i) {
    const cycle::Rejection& rejection = decisions.rejections[i];
    const auto [reason, added] = reasons.try_emplace(rejection.refusal.reason());
    if (added) reason->second = json_string(reason->first);
    return fmt::format(R"({}, "submitter": {}, "jobs": {}, "reason": {})", job_fields(report, first_jobs[i]),
                       submitters[rejection.submitter], rejection.jobs, reason->second);
  });
  if (!report.inputs.policy.partitions.empty())
    print_trees_as_json(*report.inputs.partition_ledgers, out << ",\n " << R"("shares": )");
  out << ",\n "
      << fmt::format(R"("autoclusters": {}, "reference_pairs": {}, "now": {}, "backend": "{}",)",
                     report.queue.autoclusters, decisions.reference_pairs, static_cast<std::int64_t>(report.moment.now),
                     report.backend)
      << "\n \"seconds\": " << report.seconds.json() << "}\n";
}

}  // namespace updraft::cli
