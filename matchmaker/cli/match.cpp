#include <fmt/format.h>

#include <ostream>

#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/pool/all_matches.hpp"

namespace updraft::cli {
namespace {

void print_lines(const pool::JobMatches& matches, std::span<const std::string> slot_names, std::ostream& out) {
  const std::string id = (matches.schedd.empty() ? "" : base::printable(matches.schedd) + '#') + matches.job.text();
  fmt::memory_buffer lines;
  for (const plan::Pick& pick : matches.picks)
    fmt::format_to(fmt::appender(lines), "{} {} {}\n", id, slot_names[pick.slot], pick.key + 0.0);  // No "-0".
  if (!out.write(lines.data(), std::ssize(lines))) throw std::runtime_error("cannot write the results");
}

void add_rows(const pool::JobMatches& matches, std::span<const std::string> slot_names, JsonRows& rows) {
  json::object row({{"job", matches.job.text()}}, rows.row_memory());
  if (!matches.schedd.empty()) row["schedd"] = matches.schedd;
  for (const plan::Pick& pick : matches.picks) {
    row["slot"] = slot_names[pick.slot];
    row["rank"] = pick.key + 0.0;
    rows.add(row);
  }
}

}  // namespace

void run_match(const MatchOptions& options, const Console& console) {
  Run run(options.pool, console);
  run.read_pool([&] { return Configuration({}, console).config(); });
  pool::NamedSlots slots = pool::sorted_by_name(run.slots(), ads::all_indices(run.slots().size()));
  for (std::string& name : slots.names) name = options.pool.json ? name : base::printable(name);
  JsonStream stream(console.out);  // Pairs are printed as they come, since there may be more than fit in memory.
  stream.start_array("pairs");
  const pool::AllMatches matches({run.jobs(), slots.ads, run.moment().now}, run.engine().workers);
  run.end_phase(&Seconds::autocluster);
  warn(console, matches.warnings());
  const std::size_t reference_pairs =
      matches.list(options.top.value_or(SIZE_MAX), run.engine(), [&](std::span<const pool::JobMatches> batch) {
        run.end_phase(&Seconds::matrix);
        if (options.pool.json) {
          stream.add(batch.size(), kRowsPerTask / std::min(options.top.value_or(SIZE_MAX), slots.names.size()) + 1,
                     run.engine().workers,
                     [&](std::size_t job, JsonRows& rows) { add_rows(batch[job], slots.names, rows); });
        } else {
          for (const pool::JobMatches& job : batch) print_lines(job, slots.names, console.out);
        }
        run.end_phase(&Seconds::print);
      });
  if (!options.pool.json) return;
  stream.finish({{"reference_pairs", reference_pairs},
                 {"backend", run.backend_name()},
                 {"seconds", json::value_from(run.seconds().by_phase())}});
}

}  // namespace updraft::cli
