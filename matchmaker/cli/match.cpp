#include <fmt/format.h>

#include <ostream>
#include <utility>

#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/cli/site.hpp"
#include "matchmaker/snapshot/all_matches.hpp"

namespace updraft::cli {
namespace {

/// Prints pairs as they come, since there may be more than fit in memory.
class PairPrinter {
 public:
  PairPrinter(std::ostream& out, bool json, std::vector<std::string> slot_names)
      : out_(out), json_(json), names_(std::move(slot_names)) {
    for (std::string& name : names_) name = json ? json_string(name) : text::printable(name);
  }

  void print(const snapshot::JobId& job, std::string_view schedd, std::span<const plan::Pick> picks) {
    std::string id = json_ ? json_string(job.text()) : job.text();
    if (!schedd.empty()) id = json_ ? id + R"(, "schedd": )" + json_string(schedd) : text::printable(schedd) + '#' + id;
    fmt::memory_buffer lines;
    for (const plan::Pick& pick : picks) {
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

}  // namespace

void run_match(const MatchOptions& options, const Console& console) {
  Run run(options.pool, console);
  run.read_pool([&] { return Site({}, console).config(); });
  snapshot::NamedSlots slots = snapshot::sorted_by_name(run.slots(), ads::all_indices(run.slots().size()));
  PairPrinter printer(console.out, options.pool.json, std::move(slots.names));
  const snapshot::AllMatches matches({run.jobs(), slots.ads, run.moment().now}, run.engine().workers);
  run.end_phase(&Seconds::autocluster);
  warn(console, matches.warnings());
  const std::size_t reference_pairs =
      matches.list(options.top.value_or(SIZE_MAX), run.engine(), [&](std::span<const snapshot::JobMatches> batch) {
        run.end_phase(&Seconds::matrix);
        for (const auto& [job, schedd, picks] : batch) printer.print(job, schedd, picks);
        run.end_phase(&Seconds::print);
      });
  printer.finish(run, reference_pairs);
}

}  // namespace updraft::cli
