#include "host/plan/compile/term.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>

#include "host/classad/function.hpp"

namespace updraft::plan {
namespace {

using classad::mix_hash;
using classad::Operator;
using Kind = Term::Kind;

struct HashTerm {
  std::size_t operator()(const Term* term) const {
    std::size_t hash = mix_hash(hash_value(term->value), std::bit_cast<std::size_t>(term->column));
    hash = mix_hash(hash, static_cast<std::size_t>(term->op));
    if (term->expr != nullptr)
      hash = mix_hash(hash, term->is(Kind::kCall) ? hash_value(term->expr->name) : hash_tree(*term->expr));
    for (const Term* child : term->children) hash = mix_hash(hash, std::bit_cast<std::size_t>(child));
    for (const Term::Case& option : term->cases) hash = mix_hash(hash, option.code);
    return term->strings.empty() ? hash : mix_hash(hash, std::hash<std::string_view>()(term->strings.front()));
  }
};

struct SameTerm {
  bool operator()(const Term* left, const Term* right) const {
    const auto fields = [](const Term* t) {
      return std::tie(t->kind, t->side, t->op, t->is_guard, t->value, t->column, t->children, t->cases, t->strings);
    };
    if (fields(left) != fields(right)) return false;
    if (left->is(Kind::kCall)) return left->expr->name.spelling() == right->expr->name.spelling();
    if (left->is(Kind::kAttribute)) return left->reads == right->reads;
    return !left->is(Kind::kOpaque) || same_tree(*left->expr, *right->expr);
  }
};

constexpr Outcomes kAlwaysBoolean{.may_lack_truth = false};

Outcomes negated(Outcomes outcomes) { return {outcomes.may_be_false, outcomes.may_be_true, outcomes.may_lack_truth}; }

Outcomes conjunction(Outcomes left, Outcomes right) {
  return {left.may_be_true && right.may_be_true, left.may_be_false || right.may_be_false,
          left.may_lack_truth || (left.may_be_true && right.may_lack_truth)};
}

/// Knows just enough to see through guards such as `Wanted =?= undefined || Offered =?= undefined`.
Outcomes outcomes_of(const Term& term) {
  const auto of = [&](std::size_t child) { return term.children[child]->outcomes; };
  if (term.is(Kind::kConstant)) return {term.value.truth() == true, term.value.truth() == false, !term.value.truth()};
  if (term.is(Kind::kCall) && term.expr->function->tests_for) return kAlwaysBoolean;
  if (!term.is(Kind::kOperation)) return {};
  if (term.op == Operator::kNot) return negated(of(0));
  if (term.op == Operator::kAnd) return conjunction(of(0), of(1));
  if (term.op == Operator::kOr) return negated(conjunction(negated(of(0)), negated(of(1))));
  const bool identity = term.op == Operator::kIs || term.op == Operator::kIsNot;
  const bool with_scalar = std::ranges::find(term.children, Kind::kConstant, &Term::kind) != term.children.end();
  return identity && with_scalar ? kAlwaysBoolean : Outcomes();
}

void derive(Term& term) {
  if (term.column != nullptr) term.reads.add(term.side, *term.column);
  for (const Term* child : term.children) {
    term.reads.add(child->reads);
    term.height = std::max(term.height, child->height + 1);
    term.steps = term.is(Kind::kChoice) ? std::max(term.steps, child->steps + 1) : term.steps + child->steps;
  }
  term.outcomes = outcomes_of(term);
}

}  // namespace

std::size_t Term::child_for(ads::Code code) const {
  const auto found = std::ranges::lower_bound(cases, code, {}, &Case::code);
  if (found != cases.end() && found->code == code) return found->child;
  return is_guard ? children.size() : 0;
}

bool precedes_in_look_up(std::string_view left, std::string_view right) {
  const int order = base::compare_ignoring_case(left, right);
  return order != 0 ? order < 0 : left < right;
}

classad::Value Term::string_like(const classad::Value& value) const {
  const std::string_view wanted = value.string_or("");
  const auto next = std::ranges::lower_bound(strings, wanted, precedes_in_look_up);
  const bool is_like_next = next != strings.end() && base::equal_ignoring_case(*next, wanted);
  return classad::Value::string(is_like_next || next == strings.begin() ? *next : *std::prev(next));
}

struct TermPool::Index {
  std::deque<Term> terms;
  boost::unordered_flat_set<const Term*, HashTerm, SameTerm> known;
};

TermPool::TermPool() : index_(std::make_unique<Index>()) {}
TermPool::~TermPool() = default;

const Term* TermPool::find(const Term& term) const {
  const auto found = index_->known.find(&term);
  return found == index_->known.end() ? nullptr : *found;
}

const Term* TermPool::make(Term term) {
  if (term.is(Kind::kAttribute)) term.reads.add(term.side, *term.column);
  if (const Term* known = find(term)) return known;
  term.value = kept(term.value, arena_);
  derive(term);
  return *index_->known.insert(&index_->terms.emplace_back(std::move(term))).first;
}

const Term* TermPool::constant(classad::Value value) { return make({.value = value}); }

const Term* TermPool::rebuilt(const Term& like, std::vector<const Term*> children) {
  return make(
      {.kind = like.kind, .side = like.side, .op = like.op, .expr = like.expr, .children = std::move(children)});
}

const Term* TermPool::choice(Side side, const ads::Column& column, std::vector<Alternative> alternatives,
                             Otherwise otherwise) {
  const std::size_t codes_in_use = column.code_count() - (column.any_absent() ? 0U : 1U);
  Term term{.kind = Kind::kChoice,
            .side = side,
            .is_guard = otherwise == Otherwise::kTrue && alternatives.size() < codes_in_use,
            .column = &column};
  std::ranges::sort(alternatives, {}, &Alternative::code);
  boost::unordered_flat_map<const Term*, std::uint32_t> child_of;
  for (const Alternative& alternative : alternatives) {
    const auto [entry, added] = child_of.try_emplace(alternative.term, static_cast<std::uint32_t>(child_of.size()));
    if (added) term.children.push_back(alternative.term);
    term.cases.push_back({alternative.code, entry->second});
  }
  return term.children.size() == 1 && !term.is_guard ? term.children.front() : make(std::move(term));
}

}  // namespace updraft::plan
