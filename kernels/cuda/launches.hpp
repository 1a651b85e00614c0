// The kernels, as the host sees them. Every pointer is a device's, and no function waits.
//
// A warp takes one row and goes through its slots a tile at a time. Each lane has eight neighbouring slots of the
// tile, which are one byte of a bit row.
#pragma once

#include "kernels/cuda/device.hpp"
#include "kernels/cuda/steps.hpp"
#include "kernels/order.hpp"

namespace updraft::kernels::gpu {

inline constexpr std::uint32_t kLanes = 32;
inline constexpr std::uint32_t kLaneSlots = 8;
inline constexpr std::uint32_t kWarpSlots = kLanes * kLaneSlots;
static_assert(kTileSlots % kWarpSlots == 0);

/// What the jobs bring.
struct Code {
  const Step* steps;
  const Range* programs;
  const double* scalars;
  const double* tables;
  const Call* calls;
  const Call* shared_tests;
  const std::uint32_t* shared_uses;
  const Filter* filters;
  std::uint32_t registers;
};

/// What the slots bring: all of them, or a part that has been gathered into tiles of its own.
struct Tiles {
  std::uint32_t count;
  std::uint32_t column_count;
  double* columns;             ///< For each tile in turn, its part of each column, as `place_in_tile` lays it out.
  std::uint8_t* shared_rows;   ///< A bit row for each shared test.
  const std::uint32_t* slots;  ///< Of a part: which they are, in rising order. Null for all.

  [[nodiscard]] UPDRAFT_HD std::size_t places() const { return std::size_t{count} * kWarpSlots; }
  [[nodiscard]] UPDRAFT_HD std::size_t row_bytes() const { return std::size_t{count} * kLanes; }
};

/// `Problem::columns`.
struct Columns {
  const double* values;
  std::size_t count;
  std::size_t stride;
};

/// Fills the columns and the shared rows of `tiles`, which are to hold so many slots.
void launch_gather(Device& device, const Code& code, Columns columns, std::size_t shared_tests, const Tiles& tiles,
                   std::size_t slots);

struct MatchBatch {
  const FilterId* filters;
  std::uint32_t rows;
  const std::uint8_t* offered;
  std::uint8_t* bit_rows;
};

void launch_match(Device& device, const Code& code, const Tiles& tiles, const MatchBatch& batch);

/// Fills `tiles.places()` values.
void launch_ranks(Device& device, const Code& code, const Tiles& tiles, std::uint32_t call, double* values);

struct TopBatch {
  const Query* queries;
  std::uint32_t rows;
  std::uint32_t most_keys;
  std::uint32_t k;
  const std::uint8_t* offered;
  std::uint32_t* slots;
  double* keys;  ///< May be null.
};

void launch_top(Device& device, const Code& code, const Tiles& tiles, const TopBatch& batch);

void launch_decay(Device& device, double* priorities, const double* usage, std::size_t count, double retention);

}  // namespace updraft::kernels::gpu
