#include "host/plan/engine/deferred_terms.hpp"

#include <algorithm>
#include <utility>

namespace updraft::plan {

using kernels::SlotSet;

EquivalenceClasses DeferredTerms::classes_of(const Term& term) {
  return classes_by_inputs(term, match_inputs_, Side::kSlot, slots_, [&](const Term& part) {
    std::shared_ptr<const ValueColumn>& values = slot_values_[&part];
    if (!values) values = std::make_shared<ValueColumn>(tabulate(match_inputs_, part, Side::kSlot, slots_));
    return values;
  });
}

void DeferredTerms::list_members(Known& known) const {
  known.members.resize(known.classes.size());
  for (const std::uint32_t slot : slots_) known.members[known.classes.class_of()[slot]].list.push_back(slot);
  for (auto& [list, set] : known.members) {
    if (list.size() * 4 * kernels::kWordBits < slots_.size()) continue;
    set = SlotSet::none(slots_.size());
    for (const std::uint32_t slot : std::exchange(list, {})) set->insert(slot);
  }
}

std::optional<std::vector<DeferredTerms::Watch>> DeferredTerms::watches_of(const Term& term) {
  constexpr std::size_t kMostWatches = 64;
  std::vector<Watch> watches;
  for (std::vector pending{&term}; !pending.empty();) {
    const Term& part = *pending.back();
    pending.pop_back();
    if (!part.reads.moving()) continue;
    if (part.reads.any(Side::kJob) && part.reads.any(Side::kSlot)) {
      if (part.children.empty() || part.is(Term::Kind::kChoice)) return std::nullopt;
      pending.insert(pending.end(), part.children.begin(), part.children.end());
      continue;
    }
    const EquivalenceClasses classes = classes_of(part);
    if (watches.size() + classes.size() > kMostWatches) return std::nullopt;
    for (const std::uint32_t slot : classes.firsts()) watches.push_back({&part, slot});
  }
  return watches;
}

DeferredTerms::Known& DeferredTerms::known(const Term& term) {
  constexpr std::size_t kFewClasses = 8;
  std::unique_ptr<Known>& entry = known_[&term];
  if (entry) return *entry;
  Known& made = *(entry = std::make_unique<Known>(Known{classes_of(term)}));
  if (!takes_shortcuts_) made.classes.refine(slots_, slots_.size());
  made.answers.resize(made.classes.size());
  if (takes_shortcuts_) made.watches = watches_of(term);
  if (takes_shortcuts_ && MemberIndex::serves(term))
    made.index = std::make_unique<MemberIndex>(term, match_inputs_, made.classes.firsts());
  made.is_dear = takes_shortcuts_ && !made.index && made.classes.size() > kFewClasses;
  if (!made.is_dear || 4 * made.classes.size() <= slots_.size()) list_members(made);
  return made;
}

classad::Value DeferredTerms::evaluate(const Term& term, Pair pair) {
  ++evaluations_;
  if (!term.reads.moving()) return evaluator_.evaluate(term, pair);
  const ads::ListedAd listed_job = match_inputs_.jobs.ad(pair.job);
  const ads::ListedAd listed_slot = match_inputs_.slots.ad(pair.slot);
  classad::AmendedAd job(listed_job);
  classad::AmendedAd slot(listed_slot);
  if (term.reads.any(Side::kJob)) amend_(Side::kJob, pair.job, job);
  if (term.reads.any(Side::kSlot)) amend_(Side::kSlot, pair.slot, slot);
  return evaluator_.evaluate(term, pair, job, slot);
}

void DeferredTerms::turn_to(Known& known, std::uint32_t job) {
  const bool is_same_job = std::exchange(known.job, job) == job;
  if (std::exchange(known.moves, moves_) == moves_ && is_same_job) return;
  bool is_same = is_same_job && known.watches;
  for (Watch& watch : known.watches ? std::span(*known.watches) : std::span<Watch>()) {
    const classad::Value now = evaluate(*watch.part, {job, watch.slot});
    const bool can_be_kept = now.is_number() || now.is_undefined();
    is_same = is_same && can_be_kept && now == watch.last;
    watch.last = can_be_kept ? now : classad::Value::error();
  }
  if (is_same) return;
  ++known.question;
  known.passing.reset();
}

classad::Value DeferredTerms::value(const Term& term, Known& known, Pair pair) {
  turn_to(known, pair.job);
  Answer& answer = known.answers[known.classes.class_of()[pair.slot]];
  if (answer.question != known.question) {
    const classad::Value found = evaluate(term, pair);
    answer = {known.question, found.is_number() ? found : classad::Value::undefined()};
  }
  return answer.value;
}

bool DeferredTerms::passes(const Deferred& clause, Known& known, Pair pair) {
  const std::optional<double> quick = clause.moving ? moving_.value(*clause.moving, pair) : std::nullopt;
  return quick ? *quick != 0 : value(*clause.term, known, pair).is_true();
}

bool DeferredTerms::passes(const Deferred& clause, Pair pair) { return passes(clause, known(*clause.term), pair); }

double DeferredTerms::key(const Deferred& key, KeyKind kind, Pair pair) {
  const std::optional<double> quick = key.moving ? moving_.value(*key.moving, pair) : std::nullopt;
  return quick ? *quick : key_of(value(*key.term, known(*key.term), pair), kind);
}

std::vector<std::uint32_t> DeferredTerms::passing_classes(const Deferred& clause, Known& known, std::uint32_t job) {
  const auto does_pass = [&](std::uint32_t one) { return passes(clause, known, {job, known.classes.firsts()[one]}); };
  std::vector<std::uint32_t> members;
  if (!known.index || !known.index->find(job, evaluator_, members))
    return ads::indices_where(known.classes.size(), does_pass);
  std::ranges::copy_if(known.index->others(), std::back_inserter(members), does_pass);
  return members;
}

std::optional<SlotSet> DeferredTerms::passing_in_kernels(const Deferred& clause, std::uint32_t job) {
  SlotSet passing = SlotSet::all(slots_.size());
  return clause.moving && moving_.keep_passing(*clause.moving, job, passing) ? std::optional(passing) : std::nullopt;
}

void DeferredTerms::keep_passing(const Deferred& clause, std::uint32_t job, SlotSet& slots) {
  constexpr std::size_t kSlotsForAPair = 64;  // The kernels test as many in the time that one takes by itself.
  if (slots.empty()) return;
  Known& of_clause = known(*clause.term);
  turn_to(of_clause, job);
  if (!of_clause.passing && of_clause.is_dear && clause.moving &&
      std::min(slots.size(), of_clause.classes.size()) * kSlotsForAPair > slots_.size())
    of_clause.passing = passing_in_kernels(clause, job);
  if (!of_clause.passing && of_clause.is_dear &&
      (of_clause.members.empty() || slots.size() < of_clause.classes.size())) {
    slots.for_each([&](std::uint32_t slot) {
      if (!passes(clause, of_clause, {job, slot})) slots.erase(slot);
    });
    return;
  }
  if (!of_clause.passing) {
    SlotSet passing = SlotSet::none(slots_.size());
    for (const std::uint32_t one : passing_classes(clause, of_clause, job)) {
      const auto& [list, set] = of_clause.members[one];
      if (set) passing |= *set;
      for (const std::uint32_t slot : list) passing.insert(slot);
    }
    of_clause.passing = std::move(passing);
  }
  slots &= *of_clause.passing;
}

void DeferredTerms::keep_likely_passing(const Deferred& clause, std::uint32_t job, SlotSet& slots) {
  Known& of_clause = known(*clause.term);
  if (of_clause.is_dear && of_clause.job == job) turn_to(of_clause, job);
  if (!of_clause.is_dear || (of_clause.job == job && of_clause.passing)) keep_passing(clause, job, slots);
}

}  // namespace updraft::plan
