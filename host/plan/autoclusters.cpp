#include "host/plan/autoclusters.hpp"

#include <algorithm>
#include <map>

#include "host/plan/binder.hpp"

namespace updraft::plan {
namespace {

constexpr std::array<classad::Name, 3> kOwnExpressions = {"Requirements", "Rank", "ConcurrencyLimits"};

class Folder {
 public:
  Folder(const Market& market, const Significance& significance)
      : market_(market), significance_(significance), binder_(market), classes_(market.jobs.size()) {}

  Partition fold(const Questions& questions) {
    Reads everywhere = reads_of_slots(questions);
    for (const std::string& name : significance_.added) everywhere.add(reads_of(Side::kJob, reference_to(name)));
    for (const classad::Name& name : kOwnExpressions) {
      if (const ads::Column* column = market_.jobs.column(name)) everywhere.add(Side::kJob, *column);
    }
    const std::vector<std::uint32_t> all_jobs = ads::all_indices(market_.jobs.size());
    for (const ads::Column* column : everywhere[Side::kJob]) {
      if (!is_removed(*column)) classes_.refine(*column, all_jobs);
    }
    for (const classad::Name& name : kOwnExpressions) {
      if (const ads::Column* column = market_.jobs.column(name)) split_by_own_references(*column, everywhere);
    }
    return std::move(classes_);
  }

 private:
  const classad::Expr& reference_to(std::string_view name) {
    return *binder_.pool().arena().keep(classad::Expr{.kind = classad::Expr::Kind::kReference, .name = name});
  }

  Reads reads_of(Side side, const classad::Expr& expr) {
    if (!significance_.keeps_dead_branches) return binder_.bind(expr, side)->reads;
    LooseReads loose(market_, binder_.pool().arena());
    loose.add(expr);
    return loose.close();
  }

  Reads reads_of_slots(const Questions& questions) {
    Reads reads;
    const auto add = [&](const SidedExpression& source) {
      if (source.side == Side::kSlot) reads.add(reads_of(source.side, source.expression.tree()));
    };
    for (const Condition& condition : questions.conditions) std::ranges::for_each(condition, add);
    std::ranges::for_each(questions.keys, add, &SortKey::source);
    const ads::Column* job_rank = market_.jobs.column("Rank");
    if (job_rank == nullptr || job_rank->any_absent()) reads.add(binder_.attribute(Side::kSlot, "Rank")->reads);
    return reads;
  }

  /// What one job's `Requirements` refers to splits only the jobs with that text.
  void split_by_own_references(const ads::Column& own, const Reads& everywhere) {
    std::map<const ads::Column*, std::vector<bool>> read_by_code;
    for (ads::Code code = 1; code < own.code_count(); ++code) {
      const Reads reads = reads_of(Side::kJob, *own.definition(code));
      for (const ads::Column* column : reads[Side::kJob]) {
        if (is_removed(*column) || std::ranges::binary_search(everywhere[Side::kJob], column)) continue;
        read_by_code.try_emplace(column, own.code_count()).first->second[code] = true;
      }
    }
    std::vector<ads::Code> codes(market_.jobs.size());
    for (const auto& [column, is_read] : read_by_code) {
      for (std::size_t job = 0; job < codes.size(); ++job) {
        codes[job] = is_read[own.codes()[job]] ? column->codes()[job] : ads::kAbsent;
      }
      classes_.refine(codes, column->code_count());
    }
  }

  [[nodiscard]] bool is_removed(const ads::Column& column) const {
    return std::ranges::any_of(significance_.removed,
                               [&](std::string_view name) { return column.name() == classad::Name(name); });
  }

  Market market_;
  const Significance& significance_;
  Binder binder_;
  Partition classes_;
};

}  // namespace

Partition autoclusters(const Market& market, const Questions& questions, const Significance& significance) {
  return Folder(market, significance).fold(questions);
}

}  // namespace updraft::plan
