#include <ostream>

#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/negotiate/report.hpp"
#include "matchmaker/cli/userprio/trees.hpp"

namespace updraft::cli {
namespace {

/// With the schedd if there are several, since each counts its clusters from 1.
json::object row_for(const Report& report, const negotiation::StartedJob& job, SubmitterId submitter, JsonRows& rows) {
  json::object row(6, rows.row_memory());
  row["job"] = job.job.id.text();
  if (report.has_several_schedds()) row["schedd"] = report.queue.demand.schedds[job.schedd];
  row["submitter"] = report.queue.demand.submitters[submitter].name;
  return row;
}

void add_match(const Report& report, std::size_t index, JsonRows& rows) {
  const negotiation::Match& match = report.decisions.matches[index];
  const pool::CandidateSlot& candidate = report.inputs.pool.candidates[match.candidate];
  const std::span<const negotiation::StartedJob> jobs = report.fates.started[index];
  json::object row = row_for(report, jobs.front(), match.submitter, rows);
  row["slot"] = candidate.name;
  if (match.cores) {
    row["cores"] = *match.cores;
    json::array& others = row["also_starts"].emplace_array();
    for (const negotiation::StartedJob& job : jobs.subspan(1)) others.emplace_back(job.job.id.text());
  }
  if (!candidate.holder.empty()) row["preempts"] = candidate.holder;
  rows.add(row);
}

void add_rejection(const Report& report, std::size_t index, JsonRows& rows) {
  const auto& [jobs, submitter, request, rejection] = report.fates.idle[index];
  if (request != rejection->request) return;
  const std::uint32_t schedd = report.queue.demand.submitters[submitter].requests[request].schedd;
  json::object row = row_for(report, {jobs.front(), schedd}, submitter, rows);
  row["jobs"] = rejection->jobs;
  row["reason"] = rejection->refusal.reason();
  rows.add(row);
}

}  // namespace

void print_as_json(const Report& report, std::ostream& out) {
  JsonStream stream(out);
  stream.start_array("matches");
  stream.add(report.decisions.matches.size(), kRowsPerTask, report.workers,
             std::bind_front(add_match, std::cref(report)));
  stream.start_array("rejections");
  stream.add(report.fates.idle.size(), kRowsPerTask, report.workers, std::bind_front(add_rejection, std::cref(report)));
  json::object rest{{"autoclusters", report.queue.autoclusters},
                    {"reference_pairs", report.decisions.reference_pairs},
                    {"now", static_cast<std::int64_t>(report.cycle.moment.now)},
                    {"backend", report.cycle.run.backend_name()},
                    {"seconds", json::value_from(report.cycle.run.seconds().by_phase())}};
  if (!report.inputs.policy.partitions.empty()) rest["shares"] = trees_as_json(*report.inputs.histories);
  stream.finish(rest);
}

}  // namespace updraft::cli
