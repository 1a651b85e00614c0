#include "host/plan/autocluster/autoclusters.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "host/plan/compile/binder.hpp"

namespace updraft::plan {
namespace {

constexpr std::array<classad::Name, 3> kOwnExpressions = {"Requirements", "Rank", "ConcurrencyLimits"};

/// The columns that the texts of one of a job's own expressions read.
struct OwnReads {
  const ads::Column* own;
  std::map<const ads::Column*, std::vector<ads::Code>> readers{};  ///< The rising codes of the texts that read each.
};

/// The codes of `column` for the jobs whose own expressions read it.
ads::Codes where_read(const ads::Column& column, std::span<const OwnReads> own_reads) {
  const ads::Codes& codes = column.codes();
  std::vector<ads::Codes::Entry> present(codes.present().begin(), codes.present().end());
  std::vector<ads::Code> all(codes.all().size());
  std::vector<bool> is_kept(present.size());
  for (const auto& [own, readers_by_column] : own_reads) {
    const auto readers = readers_by_column.find(&column);
    if (readers == readers_by_column.end()) continue;
    for (std::size_t i = 0; i < present.size(); ++i)
      is_kept[i] = is_kept[i] || std::ranges::binary_search(readers->second, own->codes()[present[i].index]);
    if (codes.is_sparse()) continue;
    std::vector<bool> reads_it(own->code_count());
    for (const ads::Code code : readers->second) reads_it[code] = true;
    for (std::size_t job = 0; job < all.size(); ++job)
      all[job] = reads_it[own->codes()[job]] ? codes.all()[job] : all[job];
  }
  if (!codes.is_sparse()) return ads::Codes(std::move(all));
  std::erase_if(present, [&](const ads::Codes::Entry& entry) {
    return !is_kept[static_cast<std::size_t>(&entry - present.data())];
  });
  return {codes.size(), std::move(present)};
}

/// The columns that only some jobs' own expressions read.
std::set<const ads::Column*> read_by_some(std::span<const OwnReads> own_reads, const Reads& everywhere) {
  std::set<const ads::Column*> columns;
  for (const OwnReads& entry : own_reads) {
    for (const auto& [column, readers] : entry.readers) {
      if (!std::ranges::binary_search(everywhere[Side::kJob], column)) columns.insert(column);
    }
  }
  return columns;
}

MergedCodes merge_all(const std::deque<ads::Codes>& sparse, std::size_t jobs) {
  return {base::mapped(sparse, [](const ads::Codes& codes) { return &codes; }), jobs};
}

/// Tells which columns expressions read. One thread each.
class ReadsFinder {
 public:
  ReadsFinder(const MatchInputs& match_inputs, const Significance& significance)
      : match_inputs_(match_inputs), significance_(significance), binder_(match_inputs) {}

  /// What splits all jobs.
  Reads everywhere(const Questions& questions) {
    Reads reads = of_slots(questions);
    for (const std::string& name : significance_.added) reads.add(of(Side::kJob, reference_to(name)));
    for (const classad::Name& name : kOwnExpressions) {
      if (const ads::Column* column = match_inputs_.jobs.column(name)) reads.add(Side::kJob, *column);
    }
    return reads;
  }

  /// What one job's `Requirements` refers to splits only the jobs with that text.
  std::vector<OwnReads> of_own_expressions() {
    std::vector<OwnReads> found;
    for (const classad::Name& name : kOwnExpressions) {
      const ads::Column* own = match_inputs_.jobs.column(name);
      if (own == nullptr) continue;
      OwnReads& entry = found.emplace_back(OwnReads{own});
      for (ads::Code code = 1; code < own->code_count(); ++code) {
        const Reads reads = of(Side::kJob, *own->definition(code));
        for (const ads::Column* column : reads[Side::kJob]) entry.readers[column].push_back(code);
      }
    }
    return found;
  }

 private:
  const classad::Expr& reference_to(std::string_view name) {
    return *binder_.pool().arena().keep(classad::Expr{.kind = classad::Expr::Kind::kReference, .name = name});
  }

  Reads of(Side side, const classad::Expr& expr) {
    if (!significance_.keeps_dead_branches) return binder_.bind(expr, side)->reads;
    LooseReads loose(match_inputs_, binder_.pool().arena());
    loose.add(expr);
    return loose.close();
  }

  Reads of_slots(const Questions& questions) {
    Reads reads;
    const auto add = [&](const SidedExpression& source) {
      if (source.side == Side::kSlot) reads.add(of(source.side, source.expression.tree()));
    };
    for (const Condition& condition : questions.conditions) std::ranges::for_each(condition, add);
    std::ranges::for_each(questions.keys, add, &SortKey::source);
    const ads::Column* job_rank = match_inputs_.jobs.column("Rank");
    if (job_rank == nullptr || job_rank->any_absent()) reads.add(binder_.attribute(Side::kSlot, "Rank")->reads);
    return reads;
  }

  MatchInputs match_inputs_;
  const Significance& significance_;
  Binder binder_;
};

bool is_removed(const ads::Column& column, const Significance& significance) {
  return std::ranges::any_of(significance.removed,
                             [&](std::string_view name) { return column.name() == classad::Name(name); });
}

}  // namespace

std::vector<Splitter> splitters_of(const MatchInputs& match_inputs, const Questions& questions,
                                   const Significance& significance) {
  constexpr std::size_t kMostRareOnes = 64;
  static constexpr classad::Expr kStandIn;
  ReadsFinder finder(match_inputs, significance);
  const Reads everywhere = finder.everywhere(questions);
  const std::vector<OwnReads> own_reads = finder.of_own_expressions();
  std::vector<Splitter> splitters;
  std::vector<const ads::Column*> rare_columns;
  std::deque<ads::Codes> rare;
  const auto add = [&](const ads::Column* column, ads::Codes codes) {
    if (column->is_moving() || is_removed(*column, significance)) return;
    if (!codes.is_sparse()) {
      splitters.push_back({column, codes.expanded()});
      return;
    }
    rare_columns.push_back(column);
    rare.push_back(std::move(codes));
  };
  for (const ads::Column* column : everywhere[Side::kJob]) add(column, column->codes());
  for (const ads::Column* column : read_by_some(own_reads, everywhere)) add(column, where_read(*column, own_reads));
  if (rare.size() > kMostRareOnes) {
    const MergedCodes all = merge_all(rare, match_inputs.jobs.size());
    auto column = std::make_shared<ads::Column>(
        "(rare attributes)", all.codes, std::vector(all.code_count - 1, &kStandIn), ads::Column::Motion::kFixed);
    splitters.push_back({column.get(), all.codes.expanded(), column});
  } else {
    for (std::size_t i = 0; i < rare.size(); ++i) splitters.push_back({rare_columns[i], rare[i].expanded()});
  }
  std::ranges::sort(splitters, {}, [](const Splitter& splitter) { return splitter.column->name().spelling(); });
  return splitters;
}

Autoclusters autoclusters(const MatchInputs& match_inputs, const Questions& questions, const Significance& significance,
                          kernels::Workers& workers) {
  EquivalenceClasses classes(match_inputs.jobs.size());
  Reads everywhere;
  std::vector<OwnReads> own_reads;
  std::deque<ads::Codes> rare;  // A pass over all jobs for each of these could take long.
  workers.run({[&] {
                 everywhere = ReadsFinder(match_inputs, significance).everywhere(questions);
                 for (const ads::Column* column : everywhere[Side::kJob]) {
                   if (is_removed(*column, significance)) continue;
                   column->codes().is_sparse() ? rare.push_back(column->codes()) : classes.refine(*column);
                 }
               },
               [&] { own_reads = ReadsFinder(match_inputs, significance).of_own_expressions(); }});

  std::vector<classad::Name> significant = base::mapped(everywhere[Side::kJob], &ads::Column::name);
  for (const ads::Column* column : read_by_some(own_reads, everywhere)) {
    if (is_removed(*column, significance)) continue;
    significant.push_back(column->name());
    ads::Codes codes = where_read(*column, own_reads);
    codes.is_sparse() ? rare.push_back(std::move(codes)) : classes.refine(codes.all(), column->code_count());
  }
  const MergedCodes all_rare = merge_all(rare, match_inputs.jobs.size());
  if (all_rare.code_count > 1) classes.refine(all_rare.codes.expanded(), all_rare.code_count);
  return {std::move(classes), std::move(significant)};
}

}  // namespace updraft::plan
