#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host/plan/sides.hpp"
#include "kernels/instruction.hpp"

namespace updraft::plan {

enum class Wire : std::uint32_t {};

/// Arithmetic over pairs in the kernels' instruction set, as a graph.
///
/// It tracks the range of every wire and folds what the ranges decide. That is how the tests for missing attributes,
/// wrong types and overflow vanish wherever the ads do not need them.
class Circuit {
 public:
  struct Bounds {
    double low = -HUGE_VAL;
    double high = HUGE_VAL;

    /// If not, the wire may hold anything, NaN included.
    [[nodiscard]] bool known() const { return std::isfinite(low) && std::isfinite(high); }
    [[nodiscard]] double magnitude() const { return known() ? std::max(-low, high) : HUGE_VAL; }
  };

  using Codes = std::shared_ptr<const std::vector<std::uint32_t>>;

  struct Node {
    enum class Kind : std::uint8_t { kConstant, kInput, kLookUp, kOperation };

    Kind kind = Kind::kConstant;
    kernels::Op op = kernels::Op::kAdd;
    std::array<Wire, 3> operands{};
    std::vector<double> values{};  ///< A constant, an input's values by code, or a table.
    Codes codes{};                 ///< Of an input: one for each ad.
    BySide<bool> varies{};
    Bounds bounds{};
    bool is_truth = false;

    [[nodiscard]] bool is_mixed() const { return varies.job && varies.slot; }
  };

  /// A wide wire carries an integer's bits, so it has no bounds.
  enum class Width : bool { kDouble, kWide };

  static constexpr Wire kFalse{0};
  static constexpr Wire kTrue{1};

  Circuit();

  Wire constant(double value);
  Wire input(Side side, Codes codes, std::vector<double> values, Width width = Width::kDouble);
  /// `table[row_start + column]`, from a job's wire and a slot's.
  Wire look_up(Wire row_start, Wire column, std::vector<double> table, Width width = Width::kDouble);
  Wire apply(kernels::Op op, Wire a, Wire b = kFalse, Wire c = kFalse);

  Wire both(Wire a, Wire b) { return apply(kernels::Op::kAnd, a, b); }
  Wire either(Wire a, Wire b) { return apply(kernels::Op::kOr, a, b); }
  Wire negation(Wire a) { return apply(kernels::Op::kEqual, a, kFalse); }
  Wire select(Wire condition, Wire if_true, Wire if_false) {
    return apply(kernels::Op::kSelect, condition, if_true, if_false);
  }

  /// Tells the circuit what the caller can prove, wherever the wire's value matters.
  void assume_within(Wire wire, double magnitude);

  [[nodiscard]] const Node& operator[](Wire wire) const { return nodes_[static_cast<std::size_t>(wire)]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

 private:
  Wire add(Node node);
  Wire add_values(Node node, Width width);
  std::optional<Wire> simplified(kernels::Op op, Wire a, Wire b, Wire c);
  std::optional<Wire> simplified_select(Wire condition, Wire if_true, Wire if_false);
  [[nodiscard]] std::optional<Wire> decided_comparison(kernels::Op op, Wire a, Wire b) const;
  [[nodiscard]] Bounds bounds_of(kernels::Op op, Wire a, Wire b, Wire c) const;

  std::vector<Node> nodes_;
  std::map<std::uint64_t, Wire> constants_;
  std::map<std::pair<kernels::Op, std::array<Wire, 3>>, Wire> operations_;
};

}  // namespace updraft::plan
