// The vector loops, each over one tile of slots. Highway picks the instruction set at run time.
#pragma once

#include <array>
#include <span>

#include "kernels/problem.hpp"

namespace updraft::kernels::cpu {

inline constexpr std::size_t kTileWords = kTileSlots / kWordBits;

using TileBits = std::array<Word, kTileWords>;

struct alignas(64) Tile {
  std::array<double, kTileSlots> values;
};

/// Runs `call` on the tile that starts at `first_slot`. The values are in a column or in `spare`.
[[nodiscard]] const double* run_tile(const ProblemView& problem, Call call, std::size_t first_slot,
                                     std::span<Tile> registers, Tile& spare);

/// Runs it likewise, and clears the bits whose value is 0.
void keep_passing(const ProblemView& problem, Call call, std::size_t first_slot, std::span<Tile> registers, Tile& spare,
                  TileBits& bits);

/// Clears the bits whose value is below `bound`. NaN is not.
void keep_at_least(const double* values, double bound, TileBits& bits);

/// One instruction on operands that are as long as `out`, which may be longer than a tile.
void execute_columns(Op op, std::array<const double*, 3> operands, const double* tables, std::span<double> out);

void decay_all(std::span<double> priorities, std::span<const double> usage, double retention);

}  // namespace updraft::kernels::cpu
