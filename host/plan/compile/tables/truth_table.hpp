#pragma once

#include "host/plan/compile/typed_nodes.hpp"

namespace updraft::plan {

/// A table whose cells are true, false, undefined or an error, with a bit for each. All are false at first.
class TruthTable {
 public:
  TruthTable(std::size_t rows, std::size_t width);

  [[nodiscard]] static bool can_hold(const classad::Value& value);
  [[nodiscard]] std::size_t words_in_a_row() const { return words_in_a_row_; }

  /// Threads may set the cells of different rows at once.
  void set(std::size_t row, std::size_t place, const classad::Value& value);
  void set_true(std::size_t row, std::size_t place) { set_bit(planes_.front(), row, place); }

  /// The cell at a place of the row that starts at some word. It uses the table up.
  [[nodiscard]] Typed look_up(TypedNodes& nodes, IrGraph& graph, NodeId row_start, NodeId place) &&;

 private:
  using Plane = std::vector<double>;  // Of words, as the kernels carry them.

  /// What each plane stands for. The first is for true.
  static constexpr std::array kTypes = {classad::Type::kBoolean, classad::Type::kUndefined, classad::Type::kError,
                                        classad::Type::kAborted};

  void set_bit(Plane& plane, std::size_t row, std::size_t place) const {
    double& word = plane[row * words_in_a_row_ + place / 64];
    word = std::bit_cast<double>(std::bit_cast<std::uint64_t>(word) | std::uint64_t{1} << (place % 64));
  }

  std::size_t words_in_a_row_;
  std::array<Plane, kTypes.size()> planes_;
};

}  // namespace updraft::plan
