#include <fmt/format.h>

#include <algorithm>

#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"
#include "matchmaker/cli/single_cycle.hpp"
#include "matchmaker/explain/autoclusters/readers.hpp"
#include "matchmaker/explain/autoclusters/roundings.hpp"

namespace updraft::cli {
namespace {

using explain::Rounding;
using explain::Splitting;

ads::AdList idle_jobs(const SingleCycle& single) {
  std::vector<std::uint32_t> rows;
  for (const std::vector<pool::QueuedJob>& jobs : single.taken.queue.jobs)
    std::ranges::transform(jobs, std::back_inserter(rows), &pool::QueuedJob::ad);
  std::ranges::sort(rows);
  return single.run.jobs().select(rows);
}

/// The lines of configuration that bring it about.
std::vector<std::string> knobs_for(const Rounding& rounding) {
  std::vector<std::string> lines;
  for (const auto& [name, size] : rounding.attributes) {
    lines.push_back(rounding.kind == Rounding::Kind::kPercent
                        ? fmt::format("SCHEDD_ROUND_ATTR_{} = {}%", name, size)
                        : fmt::format("EVALSET {0} quantize({0}, {1:.15g})", name, size));
  }
  if (rounding.kind == Rounding::Kind::kPercent) return lines;
  lines.insert(lines.begin(), {"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Round", "JOB_TRANSFORM_Round @=end"});
  lines.emplace_back("@end");
  return lines;
}

class Study {
 public:
  explicit Study(SingleCycle& single)
      : idle_(idle_jobs(single)),
        autoclustering_(idle_.copy(), single.taken.pool, single.policy, single.globals()),
        table_(autoclustering_, single.run.engine().workers),
        singles_(single_splitters(table_, single.run.engine().workers)) {
    const plan::MatchInputs match_inputs{idle_, single.taken.pool.ads, single.globals()};

    single.run.engine().workers.run(
        {[&] { joint_ = joint_splitters(table_, singles_); },
         [&] { readers_ = explain::readers_in(match_inputs, single.policy, table_.names()); }});
    roundings_ = roundings_for(table_, singles_, match_inputs, single.run.engine());
  }

  void print(std::ostream& out) const {
    out << fmt::format("{} in {}.\n", counted(idle_.size(), "idle job"),
                       counted(table_.autoclusters.size(), "autocluster"));
    Table table("lrrl");
    table.add({"Attribute", "Values", "Autoclusters without it", "Read by"});
    std::vector<std::string> uniform;
    for (const Splitting& single : singles_) {
      const std::string name = names_of(single).front();
      if (single.distinct <= 1) uniform.push_back(name);
      if (single.distinct > 1)
        table.add({name, std::to_string(single.distinct), std::to_string(single.autoclusters_without),
                   shortened(fmt::to_string(fmt::join(readers_of(name), ", ")), 70)});
    }
    if (table.rows().size() > 1) table.print(out << '\n');
    if (!uniform.empty())
      out << base::printable(fmt::format("Significant, with one value: {}", fmt::join(uniform, ", "))) << '\n';
    for (const char* gap = "\n"; const Splitting& set : joint_) {
      out << std::exchange(gap, "")
          << base::printable(fmt::format("These split together: {}. Without all of them, {} would remain.",
                                         fmt::join(names_of(set), ", "), set.autoclusters_without))
          << '\n';
    }
    for (const Rounding& rounding : roundings_) print(rounding, out << '\n');
  }

  [[nodiscard]] json::object as_json() const {
    const auto single = [&](const Splitting& one) -> json::object {
      const std::string name = names_of(one).front();
      return {{"name", name},
              {"distinct", one.distinct},
              {"autoclusters_without", one.autoclusters_without},
              {"read_by", json::value_from(readers_of(name))}};
    };
    const auto joint = [&](const Splitting& set) -> json::object {
      return {{"names", json::value_from(names_of(set))}, {"autoclusters_without", set.autoclusters_without}};
    };
    const auto rounded = [](const Rounding& rounding) -> json::object {
      return {{"lines", json::value_from(knobs_for(rounding))},
              {"autoclusters", rounding.autoclusters},
              {"matches", rounding.matches},
              {"matches_lost", rounding.matches_lost},
              {"jobs_stranded", rounding.jobs_stranded}};
    };
    return {{"jobs", idle_.size()},
            {"autoclusters", table_.autoclusters.size()},
            {"attributes", rows_of(singles_, single)},
            {"together", rows_of(joint_, joint)},
            {"roundings", rows_of(roundings_, rounded)}};
  }

 private:
  static void print(const Rounding& rounding, std::ostream& out) {
    out << fmt::format(
        "Rounding up {} would leave {}. Of {} between a job and a slot, {} would be lost, and {} would lose the "
        "last.\n",
        rounding.kind == Rounding::Kind::kPercent ? "by the schedds' own knobs" : "by a job transform",
        counted(rounding.autoclusters, "autocluster"), counted(rounding.matches, "match", "es"), rounding.matches_lost,
        counted(rounding.jobs_stranded, "job"));
    for (const std::string& line : knobs_for(rounding)) out << "    " << base::printable(line) << '\n';
  }

  /// The nameless column stands for whatever a computed name, as in `TARGET[name]`, may read.
  [[nodiscard]] std::vector<std::string> names_of(const Splitting& splitting) const {
    std::vector<std::string> names;
    for (const std::size_t attribute : splitting.attributes) {
      const std::string_view name = table_.attributes[attribute].column->name().spelling();
      names.emplace_back(name.empty() ? "(all attributes)" : name);
    }
    return names;
  }

  [[nodiscard]] std::vector<std::string> readers_of(const std::string& name) const {
    const std::string lower = base::lower(name);
    if (const auto found = readers_.find(lower); found != readers_.end())
      return {found->second.begin(), found->second.end()};
    constexpr std::array kOwn = {"requirements", "rank",      "concurrencylimits", "owner",
                                 "projectname",  "acctgroup", "accountinggroup"};
    return {lower.starts_with("request") || std::ranges::count(kOwn, lower) > 0 ? "the negotiator"
                                                                                : "eval() or a computed name"};
  }

  ads::AdList idle_;
  pool::Autoclustering autoclustering_;
  explain::SplitTable table_;
  std::vector<Splitting> singles_;
  std::vector<Splitting> joint_;
  explain::Readers readers_;
  std::vector<Rounding> roundings_;
};

}  // namespace

void run_autoclusters(const NegotiateOptions& options, const Console& console) {
  SingleCycle single(options, console);
  const Study study(single);
  options.pool.json ? print_json(study.as_json(), console.out) : study.print(console.out);
}

}  // namespace updraft::cli
