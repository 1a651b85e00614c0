#pragma once

#include <unordered_map>

#include "host/plan/compile/tables/input_classes.hpp"
#include "host/plan/compile/tables/member_index.hpp"
#include "host/plan/engine/moving_values.hpp"

namespace updraft::plan {

/// Evaluates the deferred terms: by their programs where they have one, and else by the reference evaluator, once for
/// all slots that bring the same values to a term.
class DeferredTerms {
 public:
  DeferredTerms(const MatchInputs& match_inputs, Amend amend, MovingValues& moving, bool takes_shortcuts)
      : match_inputs_(match_inputs),
        amend_(std::move(amend)),
        moving_(moving),
        takes_shortcuts_(takes_shortcuts),
        evaluator_(match_inputs) {}

  /// Says that moving attributes may have changed.
  void note_moves() { ++moves_; }

  [[nodiscard]] bool passes(const Deferred& clause, Pair pair);
  [[nodiscard]] double key(const Deferred& key, KeyKind kind, Pair pair);
  /// Whether a clause costs more for all slots than a few evaluations do.
  [[nodiscard]] bool is_dear(const Deferred& clause) { return known(*clause.term).is_dear; }
  void keep_passing(const Deferred& clause, std::uint32_t job, kernels::SlotSet& slots);
  /// The same, unless the clause is dear and its answer not at hand.
  void keep_likely_passing(const Deferred& clause, std::uint32_t job, kernels::SlotSet& slots);

  [[nodiscard]] std::size_t evaluations() const { return evaluations_; }

 private:
  /// The slots of one class: a set if they are many, and else a list.
  struct Members {
    std::vector<std::uint32_t> list;
    std::optional<kernels::SlotSet> set;
  };

  /// The last value for one class.
  struct Answer {
    std::uint64_t question = 0;
    classad::Value value{};
  };

  /// A part of a term that moves and reads one side, for one class of that side. Usage changes with every match, but
  /// `usage < quota` seldom does, and until then the whole term keeps its values.
  struct Watch {
    const Term* part;
    std::uint32_t slot;
    classad::Value last{};
  };

  struct Known {
    EquivalenceClasses classes;
    bool is_dear = true;
    std::vector<Answer> answers{};
    std::vector<Members> members{};  ///< By class, unless most slots have a class of their own.
    std::unique_ptr<MemberIndex> index{};
    std::optional<std::vector<Watch>> watches{};  ///< Nothing if there would be too many.

    std::uint32_t job = UINT32_MAX;
    std::uint64_t moves = 0;
    std::uint64_t question = 0;  ///< Rises when the job or a watched value changes.
    std::optional<kernels::SlotSet> passing{};
  };

  Known& known(const Term& term);
  [[nodiscard]] EquivalenceClasses classes_of(const Term& term);
  void list_members(Known& known) const;
  [[nodiscard]] std::optional<std::vector<Watch>> watches_of(const Term& term);
  void turn_to(Known& known, std::uint32_t job);
  [[nodiscard]] classad::Value evaluate(const Term& term, Pair pair);
  /// A number, or else undefined.
  classad::Value value(const Term& term, Known& known, Pair pair);
  [[nodiscard]] bool passes(const Deferred& clause, Known& known, Pair pair);
  [[nodiscard]] std::optional<kernels::SlotSet> passing_in_kernels(const Deferred& clause, std::uint32_t job);
  [[nodiscard]] std::vector<std::uint32_t> passing_classes(const Deferred& clause, Known& known, std::uint32_t job);

  MatchInputs match_inputs_;
  Amend amend_;
  MovingValues& moving_;
  bool takes_shortcuts_;
  TermEvaluator evaluator_;
  std::vector<std::uint32_t> slots_ = ads::all_indices(match_inputs_.slots.size());
  boost::unordered_flat_map<const Term*, std::unique_ptr<Known>> known_;
  std::unordered_map<const Term*, std::shared_ptr<const ValueColumn>> slot_values_;
  std::uint64_t moves_ = 0;
  std::size_t evaluations_ = 0;
};

}  // namespace updraft::plan
