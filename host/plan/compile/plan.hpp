#pragma once

#include <map>

#include "host/plan/compile/binder.hpp"
#include "host/plan/moving.hpp"
#include "host/plan/questions.hpp"
#include "kernels/order.hpp"
#include "kernels/workers.hpp"

namespace updraft::plan {

/// Bounds on what a plan may spend. Past them a clause takes a slower route, and gives the same result.
struct Budget {
  std::size_t cells_in_a_table = std::size_t{1} << 21U;
  std::size_t cells_in_all_tables = std::size_t{1} << 23U;
  std::size_t bytes_of_shared_rows = std::size_t{64} << 20U;
  std::size_t bytes_of_cached_rows = std::size_t{32} << 20U;
  std::size_t strings_worth_an_index = 2048;
  std::size_t numbers_worth_a_threshold = 256;
  /// Without them, what the kernels cannot run is evaluated for every pair, which is what tests compare with.
  bool takes_shortcuts = true;
};

/// A program that reads moving numbers, with the parameters of some jobs.
struct MovingCall {
  std::uint32_t call;
  NumberSet numbers;
  kernels::FilterId filter{};  ///< Of a clause. It has only this test.
};

/// A clause or a key that cannot be worked out ahead: it is too large for a table, or it reads what moves.
struct Deferred {
  const Term* term = nullptr;
  std::optional<MovingCall> moving{};
};

/// One condition for some jobs: a filter for the kernels, and then the deferred clauses.
struct RowTest {
  std::vector<Deferred> deferred;
};

/// One sort key for some jobs.
struct RowKey {
  enum class Route : std::uint8_t { kUniform, kKernel, kDeferred };

  Route route = Route::kUniform;
  std::uint32_t index = 0;  ///< Of the problem's calls, or of the plan's deferred keys.
  double uniform = 0;
};

/// How some jobs sort the slots.
struct RowOrder {
  std::array<RowKey, kernels::kMaxKeys> keys;
  kernels::Range kernel_keys;  ///< The calls of the keys that vary, unless the kernels cannot run one.
  bool any_deferred = false;
  bool needs_reference = false;  ///< For some key.
  NumberSet moving = 0;          ///< Those that the other deferred keys read.
  std::uint32_t jobs = 0;
};

/// The questions, compiled for one list of jobs and one of slots. Jobs with equal inputs share a test or an order.
struct Plan {
  kernels::Problem problem;
  std::vector<RowTest> tests;                           ///< By filter.
  std::vector<std::vector<kernels::FilterId>> filters;  ///< By condition and job.
  std::vector<RowOrder> orders;
  std::vector<Deferred> deferred_keys;
  std::vector<std::uint32_t> order_of;                      ///< By job.
  std::map<std::size_t, kernels::Operand> moving_operands;  ///< By their places, of the numbers that are read.
};

/// The plan borrows terms from the binder. There must be jobs and slots.
[[nodiscard]] Plan make_plan(Binder& binder, const Questions& questions, std::span<const MovingNumber> moving,
                             kernels::Workers& workers, const Budget& budget);

}  // namespace updraft::plan
