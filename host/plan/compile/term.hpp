// An expression with its references resolved for all jobs and slots at once.
#pragma once

#include <memory>
#include <vector>

#include "host/plan/sides.hpp"

namespace updraft::plan {

/// What a value may be as a condition, unless its evaluation aborts.
struct Outcomes {
  bool may_be_true = true;
  bool may_be_false = true;
  bool may_lack_truth = true;

  [[nodiscard]] bool always(bool truth) const { return !may_lack_truth && !(truth ? may_be_false : may_be_true); }
};

/// A function of a job and a slot. A `TermPool` makes equal terms once, so their addresses compare.
struct Term {
  enum class Kind : std::uint8_t {
    kConstant,   ///< `value`
    kAttribute,  ///< What `column` of `side` gives under the reference evaluator.
    kOpaque,     ///< What `expr` gives under the reference evaluator, in the ad of `side`.
    kOperation,  ///< `op` on the children.
    kCall,       ///< The function of `expr` on the children, called in the ad of `side`.
    kChoice,     ///< One of the children, picked by the ad's code in `column` of `side`.
    kLookUp,     ///< A long chain that compares the only child with each of `strings` by `op`: see `string_sets.hpp`.
  };

  struct Case {
    ads::Code code;
    std::uint32_t child;
    friend bool operator==(const Case&, const Case&) = default;
  };

  Kind kind = Kind::kConstant;
  Side side = Side::kJob;
  classad::Operator op = classad::Operator::kParentheses;
  /// For a code without a case, a guard is true. Any other choice is never asked, and gives its first child.
  bool is_guard = false;
  classad::Value value{};
  const classad::Expr* expr = nullptr;
  const ads::Column* column = nullptr;
  std::vector<const Term*> children{};
  std::vector<Case> cases{};  ///< By rising code.
  Reads reads{};
  std::vector<std::string_view> strings{};  ///< Sorted by `precedes_in_look_up`.

  // The pool fills these in.
  Outcomes outcomes{};
  std::size_t height = 1;
  std::size_t steps = 1;  ///< The most nodes that one evaluation visits.

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is_mixed() const { return !reads.only(Side::kJob) && !reads.only(Side::kSlot); }
  /// Of a choice: the index of the child for `code`, or `children.size()` where a guard is simply true.
  [[nodiscard]] std::size_t child_for(ads::Code code) const;
  /// Of a look-up: the string that is most like `value`. Comparing with it alone gives what the whole chain would.
  [[nodiscard]] classad::Value string_like(const classad::Value& value) const;
};

/// Without regard to case, and then with.
[[nodiscard]] bool precedes_in_look_up(std::string_view left, std::string_view right);

/// One case of a choice, while it is being built.
struct Alternative {
  ads::Code code;
  const Term* term;
};

class TermPool {
 public:
  TermPool();
  TermPool(const TermPool&) = delete;
  TermPool& operator=(const TermPool&) = delete;
  ~TermPool();

  /// The term that equals `term`, if one has been made.
  [[nodiscard]] const Term* find(const Term& term) const;
  /// The children's reads are added to those of `term`.
  const Term* make(Term term);
  /// Copies a string. The value must not be a list or an ad.
  const Term* constant(classad::Value value);
  /// `like` with other children.
  const Term* rebuilt(const Term& like, std::vector<const Term*> children);

  enum class Otherwise : bool { kNeverAsked, kTrue };
  /// No choice is made where there is only one outcome.
  const Term* choice(Side side, const ads::Column& column, std::vector<Alternative> alternatives,
                     Otherwise otherwise = Otherwise::kNeverAsked);

  [[nodiscard]] base::Arena& arena() { return arena_; }

 private:
  struct Index;
  std::unique_ptr<Index> index_;
  base::Arena arena_;
};

}  // namespace updraft::plan
