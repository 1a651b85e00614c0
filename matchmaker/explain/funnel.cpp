#include "matchmaker/explain/funnel.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "host/classad/references.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "host/plan/compile/binder.hpp"
#include "matchmaker/explain/comparisons.hpp"

namespace updraft::explain {
namespace {

using classad::Expr;
using classad::Keyword;
using kernels::SlotSet;
using plan::Side;
using Slots = std::vector<std::uint32_t>;

/// Splits at `&&`, and goes into the attributes of the same ad that a clause consists of.
class ClauseSplitter {
 public:
  explicit ClauseSplitter(const plan::MatchInputs& match_inputs) : match_inputs_(match_inputs) {}

  std::vector<Clause> clauses(const plan::Condition& conditions) {
    for (const auto& [side, expression] : conditions) {
      split(expression.tree(), {side, as_reference(expression.tree()) ? "Requirements" : "the consumption policy", 0},
            ads::all_indices(match_inputs_.slots.size()));
    }
    return std::move(clauses_);
  }

 private:
  /// Past these, as in a circle of references, an attribute is one clause.
  static constexpr std::size_t kMostDepth = 16;
  static constexpr std::size_t kMostDefinitions = 2000;

  struct Place {
    Side side;
    std::string_view attribute;
    std::size_t depth;
  };

  void split(const Expr& written, Place place, const Slots& slots) {
    const Expr& expr = without_parentheses(written);
    if (expr.is(Expr::Kind::kOperation) && expr.op == classad::Operator::kAnd) {
      for (const Expr* child : expr.children) split(*child, place, slots);
      return;
    }
    const std::optional<classad::Reference> reference = as_reference(expr);
    const bool is_own = reference && reference->scope != Keyword::kTarget && place.depth < kMostDepth;
    const ads::Column* column = reference && is_own ? match_inputs_[place.side].column(reference->name) : nullptr;
    column != nullptr ? enter(expr, *column, place, slots) : add(expr, place, slots);
  }

  void enter(const Expr& reference, const ads::Column& column, Place place, const Slots& slots) {
    std::map<ads::Code, Slots> by_code;
    for (const std::uint32_t slot : slots) by_code[column.codes()[place.side == Side::kJob ? 0 : slot]].push_back(slot);
    for (const auto& [code, own] : by_code) {
      const Expr* definition = column.definition(code);
      if (definition != nullptr && definition->value.is_true()) continue;
      const bool stays_whole = definition == nullptr || (definition->is(Expr::Kind::kLiteral) && place.depth > 0) ||
                               ++definitions_ > kMostDefinitions;
      stays_whole ? add(reference, place, own)
                  : split(*definition, {place.side, column.name().spelling(), place.depth + 1}, own);
    }
  }

  void add(const Expr& expr, Place place, const Slots& slots) {
    if (expr.value.is_true()) return;
    std::string text = unparse(expr, classad::Layout::kAsTyped);
    const auto [known, added] = numbers_.try_emplace({place.side, text}, clauses_.size());
    if (added)
      clauses_.push_back(
          {place.side, &expr, std::move(text), place.attribute, SlotSet::none(match_inputs_.slots.size())});
    for (const std::uint32_t slot : slots) clauses_[known->second].slots.insert(slot);
  }

  plan::MatchInputs match_inputs_;
  std::vector<Clause> clauses_;
  std::map<std::pair<Side, std::string>, std::size_t> numbers_;
  std::size_t definitions_ = 0;
};

void evaluate(Clause& clause, plan::Binder& binder) {
  Slots slots;
  clause.slots.for_each([&](std::uint32_t slot) { slots.push_back(slot); });
  const plan::ValueColumn values =
      tabulate(binder.match_inputs(), *binder.bind(*clause.expr, clause.side), Side::kSlot, slots);
  clause.failing = SlotSet::none(binder.match_inputs().slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (!values[i].is_true()) clause.failing.insert(slots[i]);
  }
}

std::vector<const Clause*> conflict_among(std::span<const Clause> clauses) {
  std::vector<const Clause*> kept;
  for (const Clause& clause : clauses) {
    if (clause.side == Side::kJob && clause.passing() > 0 && !clause.failing.empty()) kept.push_back(&clause);
  }
  const auto fail_without = [&](const Clause* spared) {
    SlotSet left = kept.front()->slots;
    for (const Clause* clause : kept) {
      if (clause != spared) left -= clause->failing;
    }
    return left.empty();
  };
  if (kept.empty() || !fail_without(nullptr)) return {};
  std::vector<const Clause*> mildest_first = kept;
  std::ranges::stable_sort(mildest_first, std::greater(), &Clause::passing);
  for (const Clause* clause : mildest_first) {
    if (fail_without(clause)) std::erase(kept, clause);
  }
  return kept;
}

/// A slip of the fingers seldom hits the first letter, where `GPUs` and `Cpus` differ.
std::string_view nearest_to(std::string_view name, const plan::MatchInputs& match_inputs) {
  constexpr std::size_t kLongestName = 200;
  const std::string wanted = base::lower(name.substr(0, kLongestName));
  std::pair<std::size_t, std::string_view> best{std::clamp<std::size_t>(wanted.size() / 3, 1, 2) + 1, ""};
  for (const Side side : plan::kBothSides) {
    for (const classad::Name& other : match_inputs[side].names()) {
      const std::string lower = base::lower(other.spelling().substr(0, kLongestName));
      const std::pair entry(base::edit_distance(wanted, lower), other.spelling());
      if (entry < best && entry.first > 0 && lower.starts_with(wanted.substr(0, 1)) &&
          match_inputs[side].column(other) != nullptr)
        best = entry;
    }
  }
  return best.second;
}

std::vector<UnknownAttribute> unknown_in(std::span<const Clause> clauses, const plan::MatchInputs& match_inputs) {
  std::vector<UnknownAttribute> unknown;
  const ads::ListedAd job = match_inputs.jobs.ad(0);
  const classad::Ad no_slot;
  for (const Clause& clause : clauses) {
    if (clause.side != Side::kJob || clause.failing.empty()) continue;
    for (const auto& [side, name, definition] : readings_of(*clause.expr, Side::kJob, {&job, &no_slot})) {
      if (side == Side::kJob || match_inputs.slots.column(name) != nullptr ||
          std::ranges::count(unknown, name.spelling(), &UnknownAttribute::name) > 0)
        continue;
      // Where the clause passes all the same, a name that is like no other is just an option that no slot has.
      const UnknownAttribute attribute{name.spelling(), nearest_to(name.spelling(), match_inputs)};
      if (clause.passing() == 0 || !attribute.nearest.empty()) unknown.push_back(attribute);
    }
  }
  return unknown;
}

}  // namespace

Funnel::Funnel(const plan::MatchInputs& match_inputs, plan::Condition to_meet)
    : conditions(std::move(to_meet)),
      clauses(ClauseSplitter(match_inputs).clauses(conditions)),
      fitting(SlotSet::all(match_inputs.slots.size())),
      matching(fitting) {
  plan::Binder binder(match_inputs);
  for (Clause& clause : clauses) {
    evaluate(clause, binder);
    if (clause.side == Side::kJob) fitting -= clause.failing;
    matching -= clause.failing;
  }
  conflict = conflict_among(clauses);
  unknown = unknown_in(clauses, match_inputs);
  const auto unmet = std::ranges::find_if(
      clauses, [](const Clause& clause) { return clause.side == Side::kJob && clause.passing() == 0; });
  if (unmet != clauses.end()) inner_fault = look_inside(*unmet->expr, match_inputs);
}

std::vector<Reading> readings_of(const Expr& expr, Side side, plan::BySide<const classad::Ad*> ads) {
  constexpr std::size_t kMostReadings = 64;
  std::vector<Reading> readings;
  std::vector<bool> is_in_devices;  // By reading.
  const std::function<void(const Expr&, Side, bool)> add_those_of = [&](const Expr& source, Side own, bool in_devices) {
    for (const Expr* child : source.children)
      add_those_of(*child, own, in_devices || (looks_into_devices(source) && child == source.children[0]));
    const std::optional<classad::Reference> reference = as_reference(source);
    if (!reference) return;
    const auto [name, scope] = *reference;
    const bool is_own = scope == Keyword::kMy || (scope == Keyword::kNone && ads[own]->find(name) != nullptr);
    const Reading reading{is_own ? own : opposite(own), name, ads[is_own ? own : opposite(own)]->find(name)};
    const auto is_same = [&](const Reading& other) { return other.side == reading.side && other.name == reading.name; };
    if ((in_devices && !is_own) || readings.size() == kMostReadings || std::ranges::any_of(readings, is_same)) return;
    readings.push_back(reading);
    is_in_devices.push_back(in_devices);
  };
  add_those_of(expr, side, false);
  for (std::size_t next = 0; next < readings.size(); ++next) {
    if (const Reading reading = readings[next]; reading.definition != nullptr)
      add_those_of(*reading.definition, reading.side, is_in_devices[next]);
  }
  return readings;
}

}  // namespace updraft::explain
