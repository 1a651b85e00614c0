// Plain loops in the place of the kernels of `launch.cuh`, with the same contracts.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "kernels/cuda/stages.hpp"

namespace updraft::kernels::emulated_device {

using namespace device;

inline constexpr std::string_view kName = "cuda-emulated";

inline void start() {}

struct Grid {
  std::size_t rows;
  std::size_t columns;
  std::uint32_t registers;
};

/// Runs backwards, so that a body which counts on the order of its threads fails here too.
template <class Body>
void for_each(const Grid& grid, const Body& body) {
  std::vector<double> registers(grid.registers);
  for (std::size_t index = grid.rows * grid.columns; index-- > 0;) {
    body(index / grid.columns, index % grid.columns, Registers{registers.data(), 1});
  }
}

template <class Test>
void vote(const Grid& grid, const Test& test, Word* rows) {
  std::fill_n(rows, grid.rows * grid.columns / kWordBits, 0);
  for_each(grid, [&](std::size_t row, std::size_t column, Registers registers) {
    if (test(row, column, registers))
      rows[(row * grid.columns + column) / kWordBits] |= Word{1} << (column % kWordBits);
  });
}

inline void sort_stripes(std::size_t rows, Ranked* bests) {
  for (std::size_t row = 0; row < rows; ++row) {
    std::sort(bests + row * kStripes, bests + (row + 1) * kStripes, Precedes());
  }
}

}  // namespace updraft::kernels::emulated_device
