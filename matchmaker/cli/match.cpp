#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "host/plan/autoclusters.hpp"
#include "host/plan/best_matches.hpp"
#include "matchmaker/cli/json.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/cli/site.hpp"
#include "matchmaker/snapshot/identity.hpp"

namespace updraft::cli {
namespace {

/// Prints pairs as they come, since there may be more than fit in memory.
class PairPrinter {
 public:
  PairPrinter(std::ostream& out, bool json, std::vector<std::string> slot_names)
      : out_(out), json_(json), names_(std::move(slot_names)) {
    for (std::string& name : names_) name = json ? json_string(name) : text::printable(name);
  }

  /// `schedd` is empty unless it takes that to tell jobs apart.
  void print(const snapshot::JobId& job, const std::string& schedd, std::span<const kernels::Pick> picks) {
    std::string id = json_ ? json_string(job.text()) : job.text();
    if (!schedd.empty()) id = json_ ? id + R"(, "schedd": )" + json_string(schedd) : text::printable(schedd) + '#' + id;
    fmt::memory_buffer lines;
    for (const kernels::Pick& pick : picks) {
      const double rank = pick.key + 0.0;  // No "-0".
      if (json_) {
        fmt::format_to(fmt::appender(lines), R"({}{}  {{"job": {}, "slot": {}, "rank": {}}})",
                       std::exchange(first_, false) ? R"({"pairs": [)" : ",", '\n', id, names_[pick.slot],
                       json_number(rank));
      } else {
        fmt::format_to(fmt::appender(lines), "{} {} {}\n", id, names_[pick.slot], rank);
      }
    }
    if (!out_.write(lines.data(), std::ssize(lines))) throw std::runtime_error("cannot write the results");
  }

  void finish(const Run& run, std::size_t reference_pairs) {
    if (!json_) return;
    out_ << fmt::format("{}],\n \"reference_pairs\": {}, \"backend\": \"{}\",\n \"seconds\": {}}}\n",
                        first_ ? R"({"pairs": [)" : "", reference_pairs, run.backend_name(), run.seconds().json());
  }

 private:
  std::ostream& out_;
  bool json_;
  std::vector<std::string> names_;
  bool first_ = true;
};

/// Returns the pairs that the reference evaluator took.
std::size_t match_all(Run& run, const ads::AdList& slots, std::size_t k, PairPrinter& printer) {
  const classad::Epoch now = run.moment().now;
  std::vector<std::uint32_t> order = ads::all_indices(run.jobs().size());
  const std::vector<snapshot::JobId> ids = snapshot::job_ids(run.jobs());
  snapshot::sort_by_id(run.jobs(), ids, order);
  if (slots.empty() || order.empty()) return 0;
  const ads::AdList jobs = run.jobs().select(order);
  const bool share_ids =
      std::ranges::adjacent_find(order, {}, [&](std::uint32_t job) { return ids[job]; }) != order.end();
  const snapshot::Names schedds = snapshot::schedds_of(jobs);
  const plan::Partition autoclusters =
      plan::autoclusters({jobs, slots, now}, plan::plain_match(), {}, run.engine().workers);
  const ads::AdList representatives = jobs.select(autoclusters.firsts());
  run.end_phase(&Seconds::autocluster);

  plan::Matrix matrix({representatives, slots, now}, plan::plain_match(), run.engine());
  constexpr std::size_t kPairsInMemory = std::size_t{1} << 20U;
  const std::size_t batch = kPairsInMemory / std::min<std::size_t>(k, slots.size()) + 1;
  for (std::size_t first = 0; first < jobs.size(); first += batch) {
    const auto clusters = std::span(autoclusters.class_of()).subspan(first, std::min(batch, jobs.size() - first));
    plan::Partition distinct(clusters.size());
    distinct.refine(clusters, autoclusters.size());
    std::vector<std::uint32_t> rows = distinct.firsts();
    for (std::uint32_t& row : rows) row = clusters[row];
    const auto picks = plan::best_matches(matrix, rows, k);
    run.end_phase(&Seconds::matrix);
    for (std::size_t job = first; job < first + clusters.size(); ++job) {
      printer.print(ids[order[job]], share_ids ? schedds.distinct[schedds.numbers[job]] : "",
                    picks[distinct.class_of()[job - first]]);
    }
    run.end_phase(&Seconds::print);
  }
  return matrix.reference_pairs();
}

}  // namespace

void run_match(const MatchOptions& options, const Console& console) {
  Run run(options.pool, console);
  run.read_pool([&] { return Site({}, console).config(); });
  snapshot::NamedSlots slots = snapshot::sorted_by_name(run.slots(), ads::all_indices(run.slots().size()));
  PairPrinter printer(console.out, options.pool.json, std::move(slots.names));
  const std::size_t reference_pairs = match_all(run, slots.ads, options.top.value_or(SIZE_MAX), printer);
  printer.finish(run, reference_pairs);
}

}  // namespace updraft::cli
