// The one interface behind which the CPU and CUDA kernels stand. Every back end gives the same bits.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "kernels/order.hpp"
#include "kernels/problem.hpp"
#include "kernels/slot_set.hpp"

namespace updraft::kernels {

using Duration = std::chrono::duration<double>;

/// The most places that `Solver::top` fills for a query. For more, sort the output of `Solver::ranks`.
inline constexpr std::size_t kMaxTop = 128;

/// How many rows a back end likes to be asked for in one call.
struct BatchSize {
  std::uint32_t least_rows;  ///< Fewer would take about as long.
  std::uint32_t most_rows;   ///< More would gain nothing.
  std::uint32_t depth;       ///< Of lists that are fetched before they are needed.
};

/// Where `Solver::top` writes, with `k` places for each query.
struct Lists {
  std::size_t k;
  std::span<std::uint32_t> slots;  ///< `kNoSlot` in the places that are left over.
  std::span<double> keys{};        ///< Each slot's first key, or 0. Empty if they are not wanted.

  [[nodiscard]] Lists of_rows(std::size_t first, std::size_t count) const {
    return {k, slots.subspan(first * k, count * k), keys.empty() ? keys : keys.subspan(first * k, count * k)};
  }
};

/// Answers questions about one problem, which stays loaded between them. One caller at a time.
class Solver {
 public:
  virtual ~Solver() = default;

  [[nodiscard]] virtual BatchSize batch_size() const = 0;

  /// Takes the present values of the problem's moving columns and scalars.
  virtual void refresh() = 0;

  /// For each filter, a bit row of the offered slots that pass it. The rows follow each other in `rows`.
  virtual void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) = 0;

  /// The value of `Problem::calls[call]` for each slot.
  virtual void ranks(std::uint32_t call, std::span<double> values) = 0;

  /// For each query, the best `k` offered slots that pass its filter, best first. A query without keys ends at
  /// the first `k`, so it is the cheap way to learn whether any slot passes.
  virtual void top(std::span<const Query> queries, const SlotSet& offered, Lists lists) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// What did the latest work. It outlives the back end.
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

/// This machine or this build was never meant to use a GPU.
class NoDriver : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace updraft::kernels
