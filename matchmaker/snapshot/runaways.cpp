#include "matchmaker/snapshot/runaways.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "host/classad/function.hpp"
#include "host/classad/limits.hpp"
#include "host/classad/references.hpp"
#include "host/plan/term_evaluator.hpp"

namespace updraft::snapshot {
namespace {

using classad::Expr;

/// An upper bound on the steps that the jobs' own definitions take. It is infinite where it cannot be told.
class Bounds {
 public:
  explicit Bounds(const ads::AdList& jobs) : jobs_(jobs) {}

  double of(const ads::Column& column, ads::Code code) try {
    const Expr* definition = column.definition(code);
    return definition != nullptr ? of(*definition) : 0;
  } catch (const text::InputError&) {
    return 0;  // Whoever uses it will say so.
  }

  double of(const ads::Column& column) {
    const auto [known, added] = by_column_.try_emplace(&column, HUGE_VAL);  // Until it is known, which finds circles.
    if (!added) return known->second;
    double most = 0;
    for (ads::Code code = 1; code < column.code_count(); ++code) most = std::max(most, of(column, code));
    return known->second = most;
  }

  /// Of all columns that have been asked for, or that those refer to.
  [[nodiscard]] plan::Reads reads() const {
    plan::Reads reads;
    for (const auto& [column, bound] : by_column_) reads.add(plan::Side::kJob, *column);
    return reads;
  }

 private:
  static bool is_open_ended(const Expr& expr) {
    if (!expr.is(Expr::Kind::kCall)) return expr.is(Expr::Kind::kAd);
    const std::string name = text::lower(expr.name.spelling());
    return name.find("regexp") != std::string::npos || name.starts_with("replace") || name == "eval" ||
           (expr.function != nullptr && expr.function->takes == classad::Function::Takes::kExpressions);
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

  const ads::AdList& jobs_;
  std::map<const ads::Column*, double> by_column_;
  int depth_ = 0;
};

/// Nothing for a definition that ends in good time.
std::optional<Runaway::Kind> trial_of(const Expr& definition, const classad::Ad& job, const ads::AdList& slots,
                                      classad::Evaluator& evaluator) try {
  std::optional<Runaway::Kind> kind;
  for (const std::uint32_t slot : {0U, slots.size() - 1}) {
    const bool is_aborted = evaluator.evaluate(definition, job, slots.ad(slot)).is_aborted();
    if (classad::kMaxEvaluationSteps - evaluator.steps_left() > kMostStepsOfAJob ||
        evaluator.arena().bytes() > classad::kMaxEvaluationBytes)
      return Runaway::Kind::kTooLong;
    if (is_aborted) kind = Runaway::Kind::kCircular;
  }
  return kind;
} catch (const text::InputError&) {
  return std::nullopt;
}

std::vector<Runaway> runaways_in(const ads::Column& column, Bounds& bounds, const plan::Market& market) {
  const auto is_small = [](double steps) { return steps <= kMostStepsOfAJob; };
  if (is_small(bounds.of(column))) return {};
  std::vector<char> is_suspect;
  for (ads::Code code = 0; code < column.code_count(); ++code)
    is_suspect.push_back(is_small(bounds.of(column, code)) ? 0 : 1);
  std::vector<std::uint32_t> suspects = ads::all_indices(market.jobs.size());
  std::erase_if(suspects, [&](std::uint32_t job) { return is_suspect[column.codes()[job]] == 0; });
  const plan::Partition alike = classes_by(bounds.reads(), plan::Side::kJob, suspects);
  classad::Evaluator evaluator(market.world);
  std::vector<std::optional<Runaway::Kind>> kinds;
  for (const std::uint32_t first : alike.firsts())
    kinds.push_back(trial_of(*column.definition(column.codes()[suspects[first]]), market.jobs.ad(suspects[first]),
                             market.slots, evaluator));
  std::vector<Runaway> found;
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    if (const std::optional<Runaway::Kind> kind = kinds[alike.class_of()[i]])
      found.push_back({suspects[i], column.name(), *kind});
  }
  return found;
}

void defuse(ads::AdList& jobs, const ads::Column& column, std::span<const Runaway> runaways) {
  static const Expr kError{.value = classad::Value::error()};
  if (std::ranges::count(runaways, Runaway::Kind::kTooLong, &Runaway::kind) == 0) return;
  std::vector<ads::Code> codes(column.codes().begin(), column.codes().end());
  std::vector<const Expr*> definitions(column.code_count(), &kError);
  for (const Runaway& runaway : runaways) {
    if (runaway.kind == Runaway::Kind::kTooLong) codes[runaway.ad] = column.code_count();
  }
  for (const ads::Code code : codes) {
    if (code != ads::kAbsent && code != column.code_count()) definitions[code - 1] = column.definition(code);
  }
  jobs.add(column.name(), std::move(codes), definitions);
}

}  // namespace

std::vector<Runaway> defuse_runaways(ads::AdList& jobs, std::span<const classad::Name> attributes,
                                     const ads::AdList& slots, classad::World world) {
  std::vector<Runaway> all;
  if (slots.empty()) return all;
  const ads::AdList as_given = jobs.copy();
  Bounds bounds(as_given);
  for (const classad::Name& name : attributes) {
    const ads::Column* column = as_given.column(name);
    if (column == nullptr) continue;
    const std::vector<Runaway> found = runaways_in(*column, bounds, {as_given, slots, world});
    defuse(jobs, *column, found);
    all.insert(all.end(), found.begin(), found.end());
  }
  jobs.keep_added();
  // The attribute that a user knows comes first.
  std::ranges::sort(all, {}, [](const Runaway& runaway) {
    return std::tuple(runaway.ad, runaway.attribute != "Requirements", runaway.attribute.spelling());
  });
  return all;
}

void bar_runaways(Demand& demand, std::span<const classad::Name> attributes, const ads::AdList& slots,
                  classad::World world) {
  demand.runaways = defuse_runaways(demand.ads, attributes, slots, world);
  std::set<std::uint32_t> barred;
  for (const Runaway& runaway : demand.runaways) {
    if (runaway.kind == Runaway::Kind::kTooLong) barred.insert(runaway.ad);
  }
  if (barred.empty()) return;
  for (Submitter& submitter : demand.submitters) {
    for (Request& request : submitter.requests) request.bar = barred.contains(request.ad) ? Bar::kRunaway : request.bar;
  }
}

std::vector<text::Diagnostic> warnings_of(std::span<const Runaway> runaways, const ads::AdList& jobs) {
  constexpr std::size_t kMostWarnings = 5;
  std::vector<text::Diagnostic> warnings;
  for (std::size_t i = 0; i < runaways.size() && warnings.size() < kMostWarnings; ++i) {
    const auto& [ad, attribute, kind] = runaways[i];
    if (i > 0 && runaways[i - 1].ad == ad) continue;
    const auto number = [&, listed = jobs.ad(ad)](const char* name) {
      return listed.find(name) != nullptr ? listed.find(name)->value.number_or(0) : 0;
    };
    warnings.push_back(
        {jobs.location(ad),
         fmt::format("the {} of job {:.0f}.{:.0f} {}", attribute.spelling(), number("ClusterId"), number("ProcId"),
                     kind == Runaway::Kind::kCircular
                         ? "refers to itself without end, so it is an error"
                         : fmt::format("takes over {} steps, so it is an error", kMostStepsOfAJob))});
  }
  return warnings;
}

}  // namespace updraft::snapshot
