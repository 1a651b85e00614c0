#include "matchmaker/pool/jobs/runaways.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/classad/function.hpp"
#include "host/classad/references.hpp"
#include "host/plan/compile/loose_reads.hpp"
#include "host/plan/compile/term_evaluator.hpp"
#include "matchmaker/pool/faults.hpp"

namespace updraft::pool {
namespace {

using classad::Expr;

bool is_open_ended(const Expr& expr) {
  const classad::Function* function = expr.function;
  return expr.is(Expr::Kind::kAd) ||
         (function != nullptr &&
          (function->matches_patterns || function->takes == classad::Function::Takes::kExpressions));
}

bool is_small(double steps) { return steps <= kMostStepsOfAJob; }

/// An upper bound on the steps that the jobs' own definitions take. It is infinite where it cannot be told.
class Bounds {
 public:
  explicit Bounds(const ads::AdList& jobs) : jobs_(jobs) {}

  double of(const ads::Column& column, ads::Code code) {
    const Expr* definition = column.definition(code);
    return definition != nullptr ? of(*definition) : 0;
  }

  double of(const ads::Column& column) {
    const auto [known, added] = by_column_.try_emplace(&column, HUGE_VAL);  // Until it is known, which finds circles.
    if (!added) return known->second;
    double most = 0;
    for (ads::Code code = 1; code < column.code_count(); ++code) most = std::max(most, of(column, code));
    return known->second = most;
  }

  double of(const Expr& expr) {
    constexpr int kMostDepth = 500;
    if (expr.is(Expr::Kind::kLiteral)) return static_cast<double>(1 + classad::steps_for(expr.value));
    if (depth_ > kMostDepth) return HUGE_VAL;
    ++depth_;
    double steps = is_open_ended(expr) ? HUGE_VAL : 1;
    for (const Expr* child : expr.children) steps += of(*child);
    const std::optional<classad::Reference> reference = as_reference(expr);
    if (const ads::Column* own =
            reference && reference->scope != classad::Keyword::kTarget ? jobs_.column(reference->name) : nullptr)
      steps += of(*own);
    --depth_;
    return steps;
  }

 private:
  const ads::AdList& jobs_;
  std::map<const ads::Column*, double> by_column_;
  int depth_ = 0;
};

/// Whether an expression only picks among its operands, so that one of them may hide another from most slots.
bool is_guarding(const Expr& expr) {
  using enum classad::Operator;
  if (expr.function != nullptr) return expr.function->takes == classad::Function::Takes::kBranches;
  constexpr std::array kOperators = {kAnd, kOr, kNot, kElvis, kConditional, kParentheses};
  return expr.is(Expr::Kind::kOperation) && std::ranges::count(kOperators, expr.op) > 0;
}

struct ByTree {
  std::size_t operator()(const Expr* expr) const { return hash_tree(*expr); }
  bool operator()(const Expr* left, const Expr* right) const { return same_tree(*left, *right); }
};

/// Tries the parts of jobs' definitions that could take long. Like the plan, it pays no heed to what guards them.
class Trials {
 public:
  explicit Trials(const plan::MatchInputs& match_inputs) : match_inputs_(match_inputs) {}

  /// Of the jobs that have not run away yet.
  void try_attribute(const ads::Column& column) {
    if (is_small(bounds_.of(column))) return;
    std::vector<std::vector<std::uint32_t>> by_code(column.code_count());
    for (std::uint32_t job = 0; job < match_inputs_.jobs.size(); ++job) {
      if (!is_too_long_[job]) by_code[column.codes()[job]].push_back(job);
    }
    for (ads::Code code = 1; code < column.code_count(); ++code) {
      if (!by_code[code].empty() && !is_small(bounds_.of(column, code)))
        try_part(*column.definition(code), column.name(), by_code[code]);
    }
  }

  /// Gives the jobs that take too long `error` for all that could.
  void defuse(const ads::Column& column, ads::AdList& jobs) {
    static const Expr kError{.value = classad::Value::error()};
    if (is_small(bounds_.of(column))) return;
    std::vector<ads::Code> codes = column.codes().expanded();
    std::vector<const Expr*> definitions(column.code_count(), &kError);
    for (std::uint32_t job = 0; job < codes.size(); ++job) {
      if (is_too_long_[job] && !is_small(bounds_.of(column, codes[job]))) codes[job] = column.code_count();
      if (codes[job] != ads::kAbsent && codes[job] != column.code_count())
        definitions[codes[job] - 1] = column.definition(codes[job]);
    }
    jobs.add(column.name(), std::move(codes), definitions);
  }

  std::map<std::uint32_t, Runaway> found;  ///< By job.

 private:
  void try_part(const Expr& part, const classad::Name& attribute, std::span<const std::uint32_t> jobs) {
    if (is_guarding(part)) {
      for (const Expr* operand : part.children) try_part(*operand, attribute, jobs);
      return;
    }
    if (is_small(bounds_.of(part))) return;
    const plan::EquivalenceClasses alike = classes_by(reads_of(part), plan::Side::kJob, jobs);
    const auto kinds = base::mapped(alike.firsts(), [&](std::uint32_t first) { return kind_of(part, jobs[first]); });
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const std::optional<Runaway::Kind> kind = kinds[alike.class_of()[i]];
      if (!kind || is_too_long_[jobs[i]]) continue;
      is_too_long_[jobs[i]] = kind == Runaway::Kind::kTooLong;
      if (is_too_long_[jobs[i]] || !found.contains(jobs[i]))
        found.insert_or_assign(jobs[i], Runaway{jobs[i], attribute, *kind});
    }
  }

  /// Many texts have the same part.
  const plan::Reads& reads_of(const Expr& part) {
    const auto [entry, added] = reads_.try_emplace(&part);
    if (!added) return entry->second;
    plan::LooseReads loose(match_inputs_, arena_);
    loose.add(part);
    return entry->second = loose.close();
  }

  /// Nothing if it ends in good time.
  std::optional<Runaway::Kind> kind_of(const Expr& part, std::uint32_t job) {
    constexpr std::uint32_t kSlotsTried = 8;
    std::optional<Runaway::Kind> kind;
    const ads::ListedAd job_ad = match_inputs_.jobs.ad(job);
    for (std::uint32_t slot = 0; slot < match_inputs_.slots.size();
         slot += match_inputs_.slots.size() / kSlotsTried + 1) {
      const ads::ListedAd slot_ad = match_inputs_.slots.ad(slot);
      const classad::MatchedAds match(job_ad, slot_ad);
      evaluator_.restart();
      evaluator_.steps_left() = kMostStepsOfAJob;
      if (evaluator_.evaluate(part, classad::Context::of(match.first())).is_aborted()) kind = Runaway::Kind::kCircular;
      if (evaluator_.steps_left() < 0) return Runaway::Kind::kTooLong;
    }
    return kind;
  }

  plan::MatchInputs match_inputs_;
  Bounds bounds_{match_inputs_.jobs};
  std::vector<bool> is_too_long_ = std::vector<bool>(match_inputs_.jobs.size());
  classad::Evaluator evaluator_{match_inputs_.globals};
  base::Arena arena_;
  std::unordered_map<const Expr*, plan::Reads, ByTree, ByTree> reads_;
};

}  // namespace

std::vector<Runaway> defuse_runaways(ads::AdList& jobs, std::span<const classad::Name> attributes,
                                     const ads::AdList& slots, classad::EvalGlobals globals) {
  const ads::AdList as_given = jobs.copy();
  std::vector<const ads::Column*> columns;
  for (const classad::Name& name : attributes) {
    if (const ads::Column* column = as_given.column(name)) columns.push_back(column);
  }
  // The first attribute that runs away is named, so those that users know come first.
  std::ranges::sort(columns, {}, [](const ads::Column* column) {
    return std::tuple(column->name() != "Requirements", column->name() != "Rank", column->name().spelling());
  });
  Trials trials({as_given, slots, globals});
  for (const ads::Column* column : columns) trials.try_attribute(*column);
  auto runaways = base::mapped(trials.found, [](const auto& entry) { return entry.second; });
  if (std::ranges::count(runaways, Runaway::Kind::kTooLong, &Runaway::kind) == 0) return runaways;
  for (const ads::Column* column : columns) trials.defuse(*column, jobs);
  jobs.keep_added();
  return runaways;
}

void exclude_runaways(Demand& demand, std::span<const classad::Name> attributes, const ads::AdList& slots,
                      classad::EvalGlobals globals) {
  const ads::AdList as_given = demand.ads.copy();
  demand.runaways = defuse_runaways(demand.ads, attributes, slots, globals);
  demand.faults = as_given.faults();
  std::map<std::uint32_t, Exclusion> exclusions;
  for (const Runaway& runaway : demand.runaways) {
    if (runaway.kind == Runaway::Kind::kTooLong) exclusions[runaway.ad] = Exclusion::kRunaway;
  }
  for (const ads::AdFault& fault : demand.faults) exclusions[fault.index] = Exclusion::kMalformed;
  if (exclusions.empty()) return;
  for (Submitter& submitter : demand.submitters) {
    for (Request& request : submitter.requests)
      request.exclusion = exclusions.contains(request.ad) ? exclusions[request.ad] : request.exclusion;
  }
}

base::Diagnostics warnings_of(std::span<const Runaway> runaways, const ads::AdList& jobs) {
  constexpr std::size_t kMostWarnings = 5;
  base::Diagnostics warnings;
  for (const Runaway& runaway : runaways.first(std::min(runaways.size(), kMostWarnings))) {
    const auto [ad, attribute, kind] = runaway;
    warnings.push_back({jobs.location(ad),
                        fmt::format("the {} of {} {}", attribute.spelling(), name_of_ad(jobs, ad),
                                    kind == Runaway::Kind::kCircular
                                        ? "refers to itself without end, so it is an error"
                                        : fmt::format("takes over {} steps, so it is an error", kMostStepsOfAJob))});
  }
  return warnings;
}

}  // namespace updraft::pool
