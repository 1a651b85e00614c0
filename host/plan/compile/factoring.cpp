#include "host/plan/compile/factoring.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "host/plan/compile/string_sets.hpp"

namespace updraft::plan {
namespace {

using Kind = Term::Kind;

bool is_composite(const Term& term) { return term.is(Kind::kOperation) || term.is(Kind::kCall); }

/// Alternatives by a key, in the order in which the keys first came.
template <class Key>
class Groups {
 public:
  void add(const Key& key, Alternative alternative) {
    const auto [entry, added] = index_.try_emplace(key, groups_.size());
    if (added) groups_.emplace_back();
    groups_[entry->second].push_back(alternative);
  }
  [[nodiscard]] std::vector<std::vector<Alternative>>& all() { return groups_; }

 private:
  std::map<Key, std::size_t> index_;
  std::vector<std::vector<Alternative>> groups_;
};

}  // namespace

const Term* Factoring::factored(const Term* term) {
  if (term->children.empty() || (term->is(Kind::kChoice) ? term->reads.only(term->side) : !term->is_mixed()))
    return term;
  if (const auto known = factored_.find(term); known != factored_.end()) return known->second;
  if (term->is(Kind::kChoice)) return factored_[term] = factored_choice(*term);
  std::vector<const Term*> children = term->children;
  for (const Term*& child : children) child = factored(child);
  return factored_[term] = pool_.rebuilt(*term, std::move(children));
}

const Term* Factoring::factored_choice(const Term& choice) {
  Groups<const Term*> by_shape;
  for (const Term::Case& option : choice.cases) {
    const Term* child = factored(choice.children[option.child]);
    by_shape.add(shape(child, choice.side), {option.code, child});
  }
  std::vector<Alternative> alternatives;
  for (const std::vector<Alternative>& group : by_shape.all()) {
    const Term* merged = unified(choice, group);
    for (const Alternative& member : group) alternatives.push_back({member.code, merged});
  }
  return pool_.choice(choice.side, *choice.column, std::move(alternatives));
}

/// The term with a hole for each part that `side` alone decides.
const Term* Factoring::shape(const Term* term, Side side) {
  if (term->reads.only(side)) return pool_.constant(classad::Value::undefined());
  if (!is_composite(*term)) return term;
  if (const auto known = shapes_[side].find(term); known != shapes_[side].end()) return known->second;
  std::vector<const Term*> children = term->children;
  for (const Term*& child : children) child = shape(child, side);
  return shapes_[side][term] = pool_.rebuilt(*term, std::move(children));
}

/// One term for alternatives of one shape.
const Term* Factoring::unified(const Term& choice, const std::vector<Alternative>& alternatives) {
  const Term* first = alternatives.front().term;
  if (std::ranges::all_of(alternatives, [&](const Alternative& other) { return other.term == first; })) return first;
  if (first->reads.only(choice.side)) return pool_.choice(choice.side, *choice.column, alternatives);
  std::vector<const Term*> children;
  for (std::size_t index = 0; index < first->children.size(); ++index) {
    std::vector<Alternative> parts = alternatives;
    for (Alternative& part : parts) part.term = part.term->children[index];
    children.push_back(unified(choice, parts));
  }
  return pool_.rebuilt(*first, std::move(children));
}

const std::vector<const Term*>& Factoring::clauses(const Term* term) {
  if (const auto known = clauses_.find(term); known != clauses_.end()) return known->second;
  return clauses_[term] = split(term);
}

/// `b <= a` for `a >= b`, and likewise for `>`.
const Term* Factoring::facing_one_way(const Term* clause) {
  using enum classad::Operator;
  if (!clause->is(Kind::kOperation) || (clause->op != kGreater && clause->op != kGreaterOrEqual)) return clause;
  return pool_.make({.kind = Kind::kOperation,
                     .op = clause->op == kGreater ? kLess : kLessOrEqual,
                     .children = {clause->children[1], clause->children[0]}});
}

std::vector<const Term*> Factoring::clauses_of_all(std::span<const Term* const> terms) {
  std::vector<const Term*> all;
  std::unordered_set<const Term*> seen;
  for (const Term* term : terms) {
    std::ranges::copy_if(clauses(term), std::back_inserter(all),
                         [&](const Term* clause) { return seen.insert(facing_one_way(clause)).second; });
  }
  std::erase_if(all, [&](const Term* clause) {
    return clause->is_guard && clause->children.size() == 1 && seen.contains(facing_one_way(clause->children[0]));
  });
  return all;
}

std::vector<const Term*> Factoring::split(const Term* term) {
  std::vector<const Term*> found;
  std::unordered_set<const Term*> seen;
  for (std::vector pending{term}; !pending.empty();) {
    const Term* next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second || (next->is(Kind::kConstant) && next->value.is_true())) continue;
    // Each clause that reads only one side takes a column, so a long chain of those stays whole.
    const bool stays_whole = !next->is_mixed() && next->steps >= kStepsOfALongChain;
    if (next->is(Kind::kOperation) && next->op == classad::Operator::kAnd && !stays_whole) {
      pending.insert(pending.end(), next->children.rbegin(), next->children.rend());
    } else if (!next->is(Kind::kChoice) || next->reads.only(next->side)) {
      found.push_back(factored(next));
    } else {
      std::ranges::copy(next == term ? split_choice(*next) : clauses(next), std::back_inserter(found));
    }
  }
  return found;
}

std::vector<const Term*> Factoring::split_choice(const Term& choice) {
  Groups<std::pair<const Term*, std::size_t>> by_shape;
  for (const Term::Case& option : choice.cases) {
    std::map<const Term*, std::size_t> occurrences;  // One text may have a shape twice.
    for (const Term* clause : clauses(choice.children[option.child])) {
      const Term* its_shape = shape(clause, choice.side);
      by_shape.add({its_shape, occurrences[its_shape]++}, {option.code, clause});
    }
  }
  std::vector<const Term*> guarded;
  for (std::vector<Alternative>& group : by_shape.all()) {
    const Term* merged = unified(choice, group);
    for (Alternative& member : group) member.term = merged;
    guarded.push_back(pool_.choice(choice.side, *choice.column, std::move(group), TermPool::Otherwise::kTrue));
  }
  return guarded;
}

}  // namespace updraft::plan
