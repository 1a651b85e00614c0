#include "host/plan/autoclusters.hpp"

#include <algorithm>
#include <map>

#include "host/plan/binder.hpp"

namespace updraft::plan {
namespace {

constexpr std::array<classad::Name, 3> kOwnExpressions = {"Requirements", "Rank", "ConcurrencyLimits"};

/// The columns that the texts of one of a job's own expressions read.
struct OwnReads {
  const ads::Column* own;
  std::map<const ads::Column*, std::vector<bool>> is_read_by_code{};
};

/// Tells which columns expressions read. One thread each.
class ReadsFinder {
 public:
  ReadsFinder(const Market& market, const Significance& significance)
      : market_(market), significance_(significance), binder_(market) {}

  /// What splits all jobs.
  Reads everywhere(const Questions& questions) {
    Reads reads = of_slots(questions);
    for (const std::string& name : significance_.added) reads.add(of(Side::kJob, reference_to(name)));
    for (const classad::Name& name : kOwnExpressions) {
      if (const ads::Column* column = market_.jobs.column(name)) reads.add(Side::kJob, *column);
    }
    return reads;
  }

  /// What one job's `Requirements` refers to splits only the jobs with that text.
  std::vector<OwnReads> of_own_expressions() {
    std::vector<OwnReads> found;
    for (const classad::Name& name : kOwnExpressions) {
      const ads::Column* own = market_.jobs.column(name);
      if (own == nullptr) continue;
      OwnReads& entry = found.emplace_back(OwnReads{own});
      for (ads::Code code = 1; code < own->code_count(); ++code) {
        const Reads reads = of(Side::kJob, *own->definition(code));
        for (const ads::Column* column : reads[Side::kJob]) {
          entry.is_read_by_code.try_emplace(column, own->code_count()).first->second[code] = true;
        }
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
    LooseReads loose(market_, binder_.pool().arena());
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
    const ads::Column* job_rank = market_.jobs.column("Rank");
    if (job_rank == nullptr || job_rank->any_absent()) reads.add(binder_.attribute(Side::kSlot, "Rank")->reads);
    return reads;
  }

  Market market_;
  const Significance& significance_;
  Binder binder_;
};

bool is_removed(const ads::Column& column, const Significance& significance) {
  return std::ranges::any_of(significance.removed,
                             [&](std::string_view name) { return column.name() == classad::Name(name); });
}

}  // namespace

std::vector<Splitter> splitters_of(const Market& market, const Questions& questions, const Significance& significance) {
  ReadsFinder finder(market, significance);
  std::map<const ads::Column*, std::vector<ads::Code>> codes_by_column;
  const Reads everywhere = finder.everywhere(questions);
  for (const ads::Column* column : everywhere[Side::kJob])
    codes_by_column[column].assign(column->codes().begin(), column->codes().end());
  for (const auto& [own, is_read_by_code] : finder.of_own_expressions()) {
    for (const auto& [column, is_read] : is_read_by_code) {
      std::vector<ads::Code>& codes = codes_by_column.try_emplace(column, market.jobs.size()).first->second;
      for (std::size_t job = 0; job < codes.size(); ++job)
        codes[job] = is_read[own->codes()[job]] ? column->codes()[job] : codes[job];
    }
  }
  std::vector<Splitter> splitters;
  for (auto& [column, codes] : codes_by_column) {
    if (!column->is_moving() && !is_removed(*column, significance)) splitters.push_back({column, std::move(codes)});
  }
  std::ranges::sort(splitters, {}, [](const Splitter& splitter) { return splitter.column->name().spelling(); });
  return splitters;
}

Autoclusters autoclusters(const Market& market, const Questions& questions, const Significance& significance,
                          kernels::Workers& workers) {
  Partition classes(market.jobs.size());
  Reads everywhere;
  std::vector<OwnReads> own_reads;
  workers.run({[&] {
                 everywhere = ReadsFinder(market, significance).everywhere(questions);
                 for (const ads::Column* column : everywhere[Side::kJob]) {
                   if (!is_removed(*column, significance)) classes.refine(*column);
                 }
               },
               [&] { own_reads = ReadsFinder(market, significance).of_own_expressions(); }});

  Reads all = everywhere;
  std::vector<ads::Code> codes(market.jobs.size());
  for (const auto& [own, is_read_by_code] : own_reads) {
    for (const auto& [column, is_read] : is_read_by_code) {
      if (is_removed(*column, significance) || std::ranges::binary_search(everywhere[Side::kJob], column)) continue;
      for (std::size_t job = 0; job < codes.size(); ++job) {
        codes[job] = is_read[own->codes()[job]] ? column->codes()[job] : ads::kAbsent;
      }
      classes.refine(codes, column->code_count());
      all.add(Side::kJob, *column);
    }
  }
  std::vector<classad::Name> significant(all[Side::kJob].size());
  std::ranges::transform(all[Side::kJob], significant.begin(), &ads::Column::name);
  return {std::move(classes), std::move(significant)};
}

}  // namespace updraft::plan
