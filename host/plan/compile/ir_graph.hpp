#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "host/plan/sides.hpp"
#include "kernels/bounds.hpp"

namespace updraft::plan {

enum class NodeId : std::uint32_t {};

/// Arithmetic over pairs in the kernels' instruction set, as a graph.
///
/// It tracks the range of every node and folds what the ranges decide. That is how the tests for missing attributes,
/// wrong types and overflow vanish wherever the ads do not need them.
class IrGraph {
 public:
  using Bounds = kernels::Bounds;

  using Codes = std::shared_ptr<const std::vector<std::uint32_t>>;

  struct Node {
    enum class Kind : std::uint8_t { kConstant, kInput, kLookUp, kOperation, kMoving };

    Kind kind = Kind::kConstant;
    kernels::Op op = kernels::Op::kAdd;
    std::array<NodeId, 3> operands{};
    std::vector<double> values{};  ///< A constant, an input's values by code, a table, or a moving number's place.
    Codes codes{};                 ///< Of an input: one for each ad.
    BySide<bool> varies{};
    Bounds bounds{};
    bool is_truth = false;

    /// A moving number counts as mixed, since nothing that follows from it can be worked out ahead.
    [[nodiscard]] bool is_mixed() const { return varies.job && varies.slot; }
    [[nodiscard]] bool is_step() const { return is_mixed() && kind != Kind::kMoving; }
  };

  /// A wide node carries an integer's bits, so it has no bounds.
  enum class Width : bool { kDouble, kWide };

  static constexpr NodeId kFalse{0};
  static constexpr NodeId kTrue{1};

  IrGraph();

  NodeId constant(double value);
  NodeId input(Side side, Codes codes, std::vector<double> values, Width width = Width::kDouble);
  /// `table[row_start + column]`, from a job's node and a slot's.
  NodeId look_up(NodeId row_start, NodeId column, std::vector<double> table, Width width = Width::kDouble);
  /// The bit at `place` in the row of `words` that starts at `row_start`.
  NodeId look_up_bit(NodeId row_start, NodeId place, std::vector<double> words);
  /// The moving number at this place of their list.
  NodeId moving(std::size_t number, Bounds bounds);
  NodeId apply(kernels::Op op, NodeId a, NodeId b = kFalse, NodeId c = kFalse);

  NodeId both(NodeId a, NodeId b) { return apply(kernels::Op::kAnd, a, b); }
  NodeId either(NodeId a, NodeId b) { return apply(kernels::Op::kOr, a, b); }
  NodeId negation(NodeId a) { return apply(kernels::Op::kEqual, a, kFalse); }
  NodeId select(NodeId condition, NodeId if_true, NodeId if_false) {
    return apply(kernels::Op::kSelect, condition, if_true, if_false);
  }

  /// Tells the graph what the caller can prove, wherever the node's value matters.
  void assume_within(NodeId node_id, double magnitude);

  [[nodiscard]] const Node& operator[](NodeId node_id) const { return nodes_[static_cast<std::size_t>(node_id)]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

 private:
  NodeId add(Node node);
  NodeId add_values(Node node, Width width);
  std::optional<NodeId> simplified(kernels::Op op, NodeId a, NodeId b, NodeId c);
  std::optional<NodeId> simplified_logic(kernels::Op op, NodeId a, NodeId b);
  std::optional<NodeId> guarded_comparison(NodeId guard, NodeId comparison);
  std::optional<NodeId> simplified_select(NodeId condition, NodeId if_true, NodeId if_false);
  [[nodiscard]] std::optional<NodeId> decided_comparison(kernels::Op op, NodeId a, NodeId b) const;
  [[nodiscard]] Bounds bounds_of(kernels::Op op, NodeId a, NodeId b, NodeId c) const;

  std::vector<Node> nodes_;
  std::map<std::uint64_t, NodeId> constants_;
  std::map<std::pair<kernels::Op, std::array<NodeId, 3>>, NodeId> operations_;
};

/// What a program is to give. Where there are several results, each job takes one of them.
struct Results {
  std::vector<NodeId> nodes;
  std::vector<std::uint32_t> of_job{};  ///< Empty if there is only one.
};

/// The values of nodes that vary with at most one side, for each of so many ads of that side.
class NodeValues {
 public:
  NodeValues(const IrGraph& graph, std::size_t ads) : graph_(graph), ads_(ads) {}

  const std::vector<double>& of(NodeId node_id);
  [[nodiscard]] const std::vector<double>& known(NodeId node_id) const { return known_.at(node_id); }
  /// Afresh, from its operands.
  [[nodiscard]] std::vector<double> computed(const IrGraph::Node& node);
  void set(NodeId node_id, std::vector<double> values) { known_[node_id] = std::move(values); }

 private:
  const IrGraph& graph_;
  std::size_t ads_;
  std::unordered_map<NodeId, std::vector<double>> known_;
};

}  // namespace updraft::plan
