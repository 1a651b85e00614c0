#pragma once

#include "host/plan/compile/binder.hpp"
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
  /// Without them, what the kernels cannot run is evaluated for every pair, which is what tests compare with.
  bool takes_shortcuts = true;
};

/// One condition for some jobs: a filter for the kernels, and then the clauses that they cannot run.
struct RowTest {
  std::vector<const Term*> deferred;
};

/// One sort key for some jobs.
struct RowKey {
  enum class Route : std::uint8_t { kUniform, kKernel, kDeferred };

  Route route = Route::kUniform;
  double uniform = 0;
  std::uint32_t call = 0;
  const Term* deferred = nullptr;
};

/// How some jobs sort the slots.
struct RowOrder {
  std::array<RowKey, kernels::kMaxKeys> keys;
  kernels::Range kernel_keys;  ///< The calls of the keys that vary, unless one is deferred.
  bool any_deferred = false;
  std::uint32_t jobs = 0;
};

/// The questions, compiled for one list of jobs and one of slots. Jobs with equal inputs share a test or an order.
struct Plan {
  kernels::Problem problem;
  std::vector<RowTest> tests;                           ///< By filter.
  std::vector<std::vector<kernels::FilterId>> filters;  ///< By condition and job.
  std::vector<RowOrder> orders;
  std::vector<std::uint32_t> order_of;  ///< By job.
};

/// The plan borrows terms from the binder. There must be jobs and slots.
[[nodiscard]] Plan make_plan(Binder& binder, const Questions& questions, kernels::Workers& workers,
                             const Budget& budget);

}  // namespace updraft::plan
