#pragma once

#include "host/plan/compile/plan.hpp"
#include "kernels/backend.hpp"

namespace updraft::plan {

/// Keeps the columns and the scalars of a plan's moving numbers up to date, and runs the programs that read them.
///
/// Each function gives nothing, or false, if a number that it needs has a value that was not expected.
class MovingValues {
 public:
  /// It borrows the plan and its solver.
  MovingValues(std::span<const MovingNumber> numbers, Plan& plan, kernels::Solver& solver);

  /// Gives a number a new value in all ads that have this code. Until then it has none that is expected.
  void move(std::size_t number, ads::Code code, double value);

  [[nodiscard]] std::optional<double> value(const MovingCall& call, Pair pair);
  /// Readies the solver for one job's calls that read these numbers.
  [[nodiscard]] bool prepare(NumberSet numbers, std::uint32_t job);
  [[nodiscard]] bool keep_passing(const MovingCall& clause, std::uint32_t job, kernels::SlotSet& slots);

 private:
  struct Followed {
    MovingNumber number;
    double* values = nullptr;       ///< In the problem: one for each slot, or that of the job in hand. Null if unread.
    std::vector<double> by_code{};  ///< NaN where it is not as expected.
    std::size_t unexpected = 0;     ///< Codes that slots have.
    std::vector<std::vector<std::uint32_t>> slots_by_code{};
    std::vector<ads::Code> moved{};  ///< Their slots' entries have yet to be written.
    std::vector<bool> has_moved{};
  };

  /// Writes the value for one ad.
  [[nodiscard]] bool write(Followed& followed, std::uint32_t ad);
  [[nodiscard]] bool write_moved(Followed& followed);

  std::vector<Followed> followed_;
  const kernels::Problem& problem_;
  kernels::Solver& solver_;
  bool is_solver_behind_ = true;
  std::vector<kernels::Word> row_;
};

}  // namespace updraft::plan
