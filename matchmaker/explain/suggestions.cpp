#include "matchmaker/explain/suggestions.hpp"

#include <algorithm>
#include <set>

namespace updraft::explain {
namespace {

constexpr std::int64_t kMostSteps = 30'000'000;
constexpr std::size_t kMostMisses = 100;
constexpr std::size_t kMostChecked = 12;
constexpr std::size_t kMostSuggestions = 3;

/// Slots that fail the same clauses.
struct Miss {
  std::vector<const Clause*> clauses;
  std::vector<std::uint32_t> slots;
};

/// Those with the fewest clauses.
std::vector<Miss> nearest_misses(const Funnel& funnel, const kernels::SlotSet& wanted) {
  std::vector<std::uint32_t> slots;
  (wanted - funnel.matching).for_each([&](std::uint32_t slot) { slots.push_back(slot); });
  plan::EquivalenceClasses alike(slots.size());
  std::vector<std::uint32_t> fails(slots.size());
  for (const Clause& clause : funnel.clauses) {
    if (clause.failing.empty()) continue;
    std::ranges::transform(slots, fails.begin(), [&](std::uint32_t slot) { return clause.failing.contains(slot); });
    alike.refine(fails, 2);
  }
  std::vector<Miss> misses(alike.size());
  for (std::size_t i = 0; i < slots.size(); ++i) misses[alike.class_of()[i]].slots.push_back(slots[i]);
  for (Miss& miss : misses) {
    for (const Clause& clause : funnel.clauses) {
      if (clause.failing.contains(miss.slots.front())) miss.clauses.push_back(&clause);
    }
  }
  std::ranges::stable_sort(misses, {},
                           [](const Miss& miss) { return std::pair(miss.clauses.size(), -std::ssize(miss.slots)); });
  misses.resize(std::min(misses.size(), kMostMisses));
  return misses;
}

bool changes_a_clause(const Repair& repair) {
  return repair.kind == Repair::Kind::kRewrite || repair.kind == Repair::Kind::kDrop;
}

std::string requirements_after(std::span<const Repair> repairs, const Funnel& funnel) {
  std::string source;
  for (const Clause& clause : funnel.clauses) {
    const auto repair = std::ranges::find_if(
        repairs, [&](const Repair& one) { return changes_a_clause(one) && one.subject == clause.text; });
    const std::string& text = repair != repairs.end() ? repair->text : clause.text;
    if (clause.side == plan::Side::kJob && !text.empty()) source += (source.empty() ? "(" : " && (") + text + ')';
  }
  return source.empty() ? "true" : source;
}

Suggestion suggestion_of(std::vector<Repair> repairs, const Funnel& funnel) {
  Suggestion suggestion{std::move(repairs)};
  for (const Repair& repair : suggestion.repairs) {
    if (!changes_a_clause(repair)) suggestion.attributes[repair.subject] = repair.text;
  }
  if (std::ranges::any_of(suggestion.repairs, changes_a_clause))
    suggestion.attributes["Requirements"] = requirements_after(suggestion.repairs, funnel);
  return suggestion;
}

double cost_of(const Suggestion& suggestion) {
  constexpr double kCostOfAnyChange = 0.5;
  double cost = 0;
  for (const Repair& repair : suggestion.repairs) cost += kCostOfAnyChange + repair.cost;
  return cost;
}

void evaluate(std::span<Suggestion> suggestions, const plan::MatchInputs& match_inputs,
              const plan::Condition& conditions, const plan::Engine& engine) {
  base::Arena arena;
  std::map<std::string_view, std::vector<const classad::Expr*>> definitions;
  std::map<std::string_view, std::vector<ads::Code>> codes;
  for (std::size_t index = 0; index < suggestions.size(); ++index) {
    for (const auto& [name, source] : suggestions[index].attributes) {
      const classad::Expr* present = match_inputs.jobs.ad(0).find(std::string_view(name));
      if (codes.try_emplace(name, suggestions.size(), present != nullptr ? 1 : ads::kAbsent).second &&
          present != nullptr)
        definitions[name] = {present};
      definitions[name].push_back(&classad::parse_or_error(source, classad::Syntax::kLong, arena));
      codes[name][index] = static_cast<ads::Code>(definitions[name].size());
    }
  }
  ads::AdList jobs = match_inputs.jobs.select(std::vector<std::uint32_t>(suggestions.size()));
  for (auto& [name, own] : codes) jobs.add(name, std::move(own), definitions[name]);
  plan::Matrix matrix({jobs, match_inputs.slots, match_inputs.globals}, {{conditions}, {}}, engine);
  for (std::uint32_t job = 0; job < jobs.size(); ++job)
    suggestions[job].matching = matrix.passing(plan::Matrix::kMatches, job, matrix.all_slots());
}

/// Whether `later` changes all that `better` does, and so tells nothing new.
bool repeats(const Suggestion& later, const Suggestion& better) {
  return std::ranges::all_of(better.repairs, [&](const Repair& repair) {
    return std::ranges::count(later.repairs, repair.subject, &Repair::subject) > 0;
  });
}

}  // namespace

std::vector<Suggestion> suggestions_for(const plan::MatchInputs& match_inputs, const Funnel& funnel,
                                        const kernels::SlotSet& wanted, const plan::Engine& engine) {
  std::vector<Suggestion> candidates;
  std::int64_t steps_left = kMostSteps;
  std::set<std::map<std::string, std::string>> known;
  for (Miss& miss : nearest_misses(funnel, wanted)) {
    Suggestion candidate =
        suggestion_of(repairs_for(match_inputs, funnel, miss.clauses, std::move(miss.slots), steps_left), funnel);
    if (!candidate.repairs.empty() && known.insert(candidate.attributes).second)
      candidates.push_back(std::move(candidate));
  }
  if (candidates.empty()) return {};
  std::ranges::stable_sort(candidates, {}, cost_of);
  candidates.resize(std::min(candidates.size(), kMostChecked));
  evaluate(candidates, match_inputs, funnel.conditions, engine);
  std::vector<Suggestion> best;
  for (Suggestion& candidate : candidates) {
    const bool is_new =
        std::ranges::none_of(best, [&](const Suggestion& better) { return repeats(candidate, better); });
    if (is_new && best.size() < kMostSuggestions && candidate.matching.intersects(wanted))
      best.push_back(std::move(candidate));
  }
  return best;
}

}  // namespace updraft::explain
