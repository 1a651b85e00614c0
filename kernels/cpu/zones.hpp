// Where slots with like numbers share a tile, the ranges of those numbers show that most tiles hold none of a job's
// best slots.
#pragma once

#include "kernels/bounds.hpp"
#include "kernels/problem.hpp"

namespace updraft::kernels::cpu {

/// Reorders some slots so that each tile of them has narrow ranges in the columns that a program reads.
void sort_into_zones(const Problem& problem, std::uint32_t program, std::span<std::uint32_t> slots);

/// The range of each column in each tile.
class Zones {
 public:
  /// It borrows the view.
  explicit Zones(const ProblemView& problem, std::size_t columns);

  /// The range of a call's result in each tile. It lives until this thread's next call.
  [[nodiscard]] std::span<const Bounds> results(Call call) const;

 private:
  const ProblemView& problem_;
  std::size_t tiles_;
  std::vector<Bounds> bounds_;  // By column and tile.
};

}  // namespace updraft::kernels::cpu
