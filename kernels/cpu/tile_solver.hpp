#pragma once

#include <optional>

#include "kernels/backend.hpp"
#include "kernels/cpu/leaders.hpp"
#include "kernels/cpu/zones.hpp"

namespace updraft::kernels::cpu {

/// Answers as a `Solver` does, a tile at a time, for all slots or for a part of them.
///
/// A part's columns are gathered into tiles of their own, so the work shrinks with it.
class TileSolver {
 public:
  TileSolver(const Problem& problem, Workers& workers, ThresholdOrders& orders, std::unique_ptr<Part> part = nullptr);
  TileSolver(const TileSolver&) = delete;
  TileSolver& operator=(const TileSolver&) = delete;

  [[nodiscard]] bool covers(const SlotSet& offered) const { return !part_ || offered.is_within(part_->slots()); }
  [[nodiscard]] std::size_t tiles() const { return view_.stride / kTileSlots; }

  /// It must cover `offered`. `match` is not for a part in zones.
  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows);
  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists);
  /// Only for all slots.
  void ranks(std::uint32_t call, std::span<double> values) const;

 private:
  void gather_columns(const Problem& problem);
  void run_shared_tests(std::size_t count);
  /// False once the zones have proved to spare too few tiles.
  [[nodiscard]] bool zones_pay() const;
  void search_all_tiles(std::span<Leaders> rows) const;
  void search_zones(std::span<Leaders> rows);
  /// Rows to a task: enough to reuse a tile's columns while they are in the cache, and to repay waking a thread.
  [[nodiscard]] std::size_t grain(std::size_t rows) const;

  ProblemView view_;
  Workers& workers_;
  std::size_t words_of_all_;
  std::unique_ptr<Part> part_;
  AlignedDoubles columns_;  // Of a part.
  std::vector<Word> shared_rows_;
  ThresholdIndexes indexes_;
  std::unique_ptr<Zones> zones_;
  std::atomic<std::size_t> tiles_bounded_ = 0;
  std::atomic<std::size_t> tiles_spared_ = 0;
};

}  // namespace updraft::kernels::cpu
