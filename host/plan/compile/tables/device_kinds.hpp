#pragma once

#include "host/plan/compile/term_evaluator.hpp"

namespace updraft::plan {

/// Spares `countMatches(RequireGPUs, AvailableGPUs)` an evaluation for each slot.
///
/// Each device has its own id, so no two slots are alike. But devices that agree on all that the jobs' conditions name
/// are of one kind. So a condition is tested once for each kind, and a slot's count is a sum.
class DeviceKinds {
 public:
  /// Nothing unless the term counts the matches in a list of the slots.
  [[nodiscard]] static std::optional<DeviceKinds> of(const Term& term, const MatchInputs& match_inputs);

  /// Of all slots. Those in one class give the same count for every job.
  [[nodiscard]] const EquivalenceClasses& classes() const { return classes_; }

  /// What one thread knows of one job.
  class Counter {
   public:
    Counter(const DeviceKinds& devices, std::uint32_t job, TermEvaluator& evaluator)
        : devices_(devices), job_(job), evaluator_(evaluator), passes_(devices.samples_.size()) {}

    /// The term's value.
    [[nodiscard]] classad::Value count_in(std::uint32_t slot);

   private:
    [[nodiscard]] bool passes(std::uint32_t kind);

    const DeviceKinds& devices_;
    std::uint32_t job_;
    TermEvaluator& evaluator_;
    std::vector<std::optional<bool>> passes_;  // By kind.
  };

 private:
  /// One device of a kind, as it stands in a slot's list.
  struct Sample {
    std::uint32_t slot;
    const classad::Expr* element;
  };
  class Sorter;

  DeviceKinds(const Term& term, const MatchInputs& match_inputs, const ads::Column& list)
      : term_(&term), match_inputs_(match_inputs), list_(&list) {}

  const Term* term_;
  MatchInputs match_inputs_;
  const ads::Column* list_;
  EquivalenceClasses classes_{0};
  std::vector<Sample> samples_;  // By kind.
  /// By slot. Nothing for one without a plain list of plain ads, which is evaluated as it is.
  std::vector<std::optional<std::vector<std::uint32_t>>> kinds_;
};

}  // namespace updraft::plan
