// The one interface behind which the CPU and CUDA kernels stand. Every back end gives the same bits.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "kernels/element.hpp"
#include "kernels/problem.hpp"
#include "kernels/slot_set.hpp"

namespace updraft::kernels {

/// The most places that `Solver::top` fills for a query. For more, sort the output of `Solver::ranks`.
inline constexpr std::size_t kMaxTop = 128;

/// Answers questions about one problem, which stays loaded between them. One caller at a time.
class Solver {
 public:
  virtual ~Solver() = default;

  /// For each filter, a bit row of the offered slots that pass it. The rows follow each other in `rows`.
  virtual void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) = 0;

  /// The value of `Problem::calls[call]` for each slot.
  virtual void ranks(std::uint32_t call, std::span<double> values) = 0;

  /// For each query, the best `k` offered slots that pass its filter, best first. They fill `k` places of `picks`.
  virtual void top(std::span<const Query> queries, const SlotSet& offered, std::size_t k, std::span<Pick> picks) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// What did the latest work.
  [[nodiscard]] virtual std::string_view name() const = 0;

  /// The solver borrows the problem and this back end.
  [[nodiscard]] virtual std::unique_ptr<Solver> load(const Problem& problem) = 0;

  /// Replaces each real priority by `decayed(priority, usage, retention)`.
  virtual void decay(std::span<double> priorities, std::span<const double> usage, double retention) = 0;
};

/// A GPU is absent or has failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace updraft::kernels
