#pragma once

#include <boost/align/aligned_allocator.hpp>

#include <optional>

#include "kernels/backend.hpp"
#include "kernels/cpu/tile.hpp"
#include "kernels/workers.hpp"

namespace updraft::kernels::cpu {

/// Answers as a `Solver` does, a tile at a time, for all slots or for a part of them.
///
/// A part's columns are gathered into tiles of their own, so the work shrinks with it.
class TileSolver {
 public:
  TileSolver(const Problem& problem, Workers& workers, std::optional<SlotSet> part = std::nullopt);
  TileSolver(const TileSolver&) = delete;
  TileSolver& operator=(const TileSolver&) = delete;

  [[nodiscard]] bool covers(const SlotSet& offered) const { return !part_ || offered.is_within(*part_); }
  [[nodiscard]] std::size_t tiles() const { return view_.stride / kTileSlots; }

  /// It must cover `offered`.
  void match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows);
  void top(std::span<const Query> queries, const SlotSet& offered, Lists lists);
  /// Only for all slots.
  void ranks(std::uint32_t call, std::span<double> values) const;

 private:
  /// Some slots of the part, and where they stand in its tiles.
  struct Lanes {
    SlotSet slots;
    SlotSet lanes;
  };

  void gather_columns(const Problem& problem, const SlotSet& part);
  void run_shared_tests(std::size_t count);
  const SlotSet& lanes_of(const SlotSet& slots, Lanes& last) const;
  /// Rows to a task: enough to reuse a tile's columns while they are in the cache, and to repay waking a thread.
  [[nodiscard]] std::size_t grain(std::size_t rows) const;

  ProblemView view_;
  Workers& workers_;
  std::size_t words_of_all_;
  std::optional<SlotSet> part_;
  std::vector<std::uint32_t> slot_of_lane_;
  std::vector<std::uint32_t> lane_of_slot_;
  Lanes last_matched_;
  Lanes last_ranked_;
  std::vector<double, boost::alignment::aligned_allocator<double, alignof(Tile)>>
      columns_;  // No load straddles two cache lines.
  std::vector<Word> shared_rows_;
};

}  // namespace updraft::kernels::cpu
