#pragma once

#include <memory>
#include <span>

#include "kernels/cpu/part.hpp"
#include "kernels/workers.hpp"

namespace updraft::kernels::cpu {

/// By program, once it has had an index: all slots, those that pass most easily first. Those with NaN, which never
/// pass, are left out. So the parts of a problem need not sort again.
using ThresholdOrders = std::vector<std::vector<std::uint32_t>>;

/// Answers a test that compares a slot's number with a job's, such as `Memory >= RequestMemory`, for all slots at once.
///
/// In the order of their numbers, the slots that pass come first. The index cuts that order into blocks, and keeps a
/// bit row of the slots up to the end of each. A test takes the shortest row that has all which pass, and clears the
/// few bits that it has too many.
class ThresholdIndex {
 public:
  /// `comparison` has a column and a parameter, and `order` is as in `ThresholdOrders`.
  ThresholdIndex(const ProblemView& problem, const Instruction& comparison, std::vector<std::uint32_t> order);

  [[nodiscard]] static std::size_t bytes_for(const ProblemView& problem);

  /// A test with one job's number.
  class Cut {
   public:
    Cut(const ThresholdIndex& index, Call call);

    /// No more slots than this pass.
    [[nodiscard]] std::size_t most() const { return index_->ends_[blocks_]; }
    /// Clears the bits of all slots that fail, but for a few. False if no bit is left.
    [[nodiscard]] bool keep_likely(std::span<Word> row) const;
    /// Clears those few.
    void clear_rest(std::span<Word> row) const;

   private:
    [[nodiscard]] bool passes(double number) const { return is_strict_ ? number < bound_ : number <= bound_; }

    const ThresholdIndex* index_;
    bool is_strict_;
    double bound_;
    std::size_t blocks_ = 0;
  };

 private:
  const ProblemView& problem_;
  Instruction comparison_;
  std::vector<std::uint32_t> slots_;
  std::vector<double> numbers_;         // Of those slots, negated if the larger ones pass more easily.
  std::vector<double> firsts_;          // By block, its first number.
  std::vector<std::uint32_t> ends_{0};  // By row. The first row is empty.
  std::vector<Word> rows_;
};

/// The indexes of one problem. Each is built once its test has been asked for so often that this pays.
class ThresholdIndexes {
 public:
  /// `view` is of `problem`, or of `part`. It borrows all of these.
  ThresholdIndexes(const Problem& problem, const ProblemView& view, const Part* part, ThresholdOrders& orders)
      : problem_(problem), view_(view), part_(part), orders_(orders) {}

  /// Says that a filter is about to be run.
  void note(FilterId filter);
  void build_those_that_pay(Workers& workers);

  /// Null if it has none.
  [[nodiscard]] const ThresholdIndex* of(Call call) const {
    return call.program < by_program_.size() ? by_program_[call.program].index.get() : nullptr;
  }

 private:
  struct Use {
    std::size_t rows = 0;
    std::unique_ptr<ThresholdIndex> index;
  };

  [[nodiscard]] const Instruction* comparison_in(std::uint32_t program) const;
  [[nodiscard]] std::vector<std::uint32_t> order_for(std::uint32_t program, const Instruction& comparison);

  const Problem& problem_;
  const ProblemView& view_;
  const Part* part_;
  ThresholdOrders& orders_;
  std::vector<Use> by_program_;
  std::vector<std::uint32_t> due_;
  std::size_t bytes_ = 0;
};

}  // namespace updraft::kernels::cpu
