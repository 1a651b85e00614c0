#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "matchmaker/cli/explain/views.hpp"
#include "matchmaker/cli/single_cycle.hpp"

namespace updraft::cli {
namespace {

[[noreturn]] void refuse(std::string cause, std::string remedy = "") {
  throw base::InputError({{"updraft"}, std::move(cause), std::move(remedy)});
}

/// `[SCHEDD#]CLUSTER[.PROC]`, which a `GlobalJobId` also starts with.
struct JobName {
  explicit JobName(std::string_view text) {
    const std::vector<std::string_view> parts = base::split(text, "#");
    const std::string_view id = parts.empty() ? text : base::trim(parts[std::min<std::size_t>(1, parts.size() - 1)]);
    if (parts.size() > 1) schedd = parts.front();
    std::from_chars_result read = std::from_chars(id.begin(), id.end(), cluster);
    if (read.ec == std::errc() && read.ptr != id.end() && *read.ptr == '.')
      read = std::from_chars(read.ptr + 1, id.end(), proc.emplace());
    if (read.ec != std::errc() || read.ptr != id.end())
      refuse(fmt::format("'{}' is not a job's id", text), "give CLUSTER.PROC, or SCHEDD#CLUSTER.PROC");
  }

  std::string_view schedd;
  std::int64_t cluster = 0;
  std::optional<std::int64_t> proc;
};

/// Of a whole cluster, the first idle job, or else the first.
std::uint32_t find_job(const std::string& text, const ads::AdList& jobs) {
  const JobName name(text);
  const plan::ValueColumn is_of_cluster = plan::evaluate_each(jobs, fmt::format("ClusterId =?= {}", name.cluster));
  const auto rows = ads::indices_where(jobs.size(), [&](std::uint32_t row) { return is_of_cluster[row].is_true(); });
  const ads::AdList cluster = jobs.select(rows);
  const std::vector<pool::JobId> ids = pool::job_ids(cluster);
  const pool::Names schedds = pool::schedds_of(cluster);
  const plan::ValueColumn statuses = plan::evaluate_each(cluster, "JobStatus");
  std::vector<std::uint32_t> found = ads::all_indices(cluster.size());
  std::erase_if(found, [&](std::uint32_t job) {
    return name.proc.value_or(ids[job].proc) != ids[job].proc ||
           (!name.schedd.empty() && schedds.distinct[schedds.numbers[job]] != name.schedd);
  });
  if (found.empty())
    refuse(fmt::format("there is no job {} among these {}", text, jobs.size()),
           "a job that has left the queue is in condor_history");
  std::set<std::string_view> at;
  for (const std::uint32_t job : found) at.insert(schedds.distinct[schedds.numbers[job]]);
  if (at.size() > 1)
    refuse(fmt::format("several schedds have a job {}: {}", text, fmt::join(at, ", ")),
           fmt::format("give one, as in '{}#{}'", *at.begin(), text));
  if (name.proc && found.size() > 1)
    refuse(fmt::format("several jobs have the id {}", text), "save them with their GlobalJobId");
  return rows[std::ranges::min(
      found, {}, [&](std::uint32_t job) { return std::pair(statuses[job].number_or(0) != 1, ids[job]); })];
}

std::uint32_t find_slot(const std::string& name, const pool::Pool& pool) {
  const plan::ValueColumn names = plan::evaluate_each(pool.all_ads, "Name");
  std::pair<std::size_t, std::uint32_t> nearest{SIZE_MAX, 0};
  for (std::uint32_t slot = 0; slot < pool.all_ads.size(); ++slot) {
    if (base::equal_ignoring_case(names[slot].string_or(""), name)) return slot;
  }
  for (std::uint32_t slot = 0; slot < pool.all_ads.size(); ++slot)
    nearest = std::min(nearest, {base::edit_distance(names[slot].string_or(""), name), slot});
  refuse(fmt::format("there is no slot {}{}", name,
                     pool.excluded_slots > 0 ? " that NEGOTIATOR_SLOT_CONSTRAINT admits" : ""),
         pool.all_ads.empty() ? "" : fmt::format("the nearest is {}", names[nearest.second].string_or("")));
}

/// A name may leave out the domain, and then the group.
std::vector<bool> find_submitters(const std::string& name, const pool::Demand& demand) {
  std::vector<bool> is_wanted;
  for (const pool::Submitter& submitter : demand.submitters) {
    const std::string_view local = std::string_view(submitter.name).substr(0, submitter.name.rfind('@'));
    is_wanted.push_back(name.empty() || submitter.name == name || local == name || local.ends_with('.' + name));
  }
  if (name.empty() || std::ranges::count(is_wanted, true) > 0) return is_wanted;
  const auto distance = [&](const pool::Submitter& submitter) { return base::edit_distance(submitter.name, name); };
  refuse(fmt::format("{} has no idle or running job here", name),
         demand.submitters.empty()
             ? ""
             : "the nearest is " + std::ranges::min_element(demand.submitters, {}, distance)->name);
}

/// Runs the cycle, which changes nothing, and gives `use` what it has recorded.
template <class Use>
void with_inquiry(SingleCycle& single, std::optional<negotiation::Watched> watched, const Use& use) {
  const auto [priorities, inputs, decisions] =
      single.run_cycle({.detail = negotiation::Detail::kCauses, .watched = watched});
  const negotiation::JobFates fates(single.taken.queue, decisions);
  use(explain::Inquiry{inputs, single.taken.queue, decisions, fates, single.run.jobs(), single.run.slots(),
                       single.run.engine()});
}

void explain_queue(const ExplainOptions& options, const Console& console) {
  SingleCycle single(options.cycle, console);
  const std::vector<bool> is_wanted = find_submitters(options.submitter, single.taken.queue.demand);
  with_inquiry(single, std::nullopt, [&](const explain::Inquiry& inquiry) {
    const std::vector<explain::Tally> tallies =
        tallies_of(inquiry, [&](SubmitterId submitter) { return is_wanted[submitter]; });
    (options.cycle.pool.json ? print_tallies_as_json : print_tallies)(inquiry, tallies, console.out);
  });
}

void explain_job(const ExplainOptions& options, const Console& console) {
  static_cast<void>(JobName(options.job));  // Before the ads are read.
  SingleCycle single(options.cycle, console);
  const std::uint32_t row = find_job(options.job, single.run.jobs());
  std::optional<SlotId> slot;
  if (!options.slot.empty()) slot = SlotId(find_slot(options.slot, single.taken.pool));
  with_inquiry(single, explain::request_of(single.taken.queue, row), [&](const explain::Inquiry& inquiry) {
    const explain::Explanation explanation(inquiry, row);
    (options.cycle.pool.json ? print_explanation_as_json : print_explanation)({inquiry, explanation, slot},
                                                                              console.out);
  });
}

}  // namespace

void run_explain(const ExplainOptions& options, const Console& console) {
  (options.job.empty() ? explain_queue : explain_job)(options, console);
}

}  // namespace updraft::cli
