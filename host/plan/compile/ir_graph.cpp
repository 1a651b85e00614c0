#include "host/plan/compile/ir_graph.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cpu/tile.hpp"

namespace updraft::plan {
namespace {

using kernels::Op;
using Bounds = IrGraph::Bounds;

std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

}  // namespace

IrGraph::IrGraph() {
  constant(0);
  constant(1);
}

NodeId IrGraph::add(Node node) {
  nodes_.push_back(std::move(node));
  return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId IrGraph::constant(double value) {
  const auto [entry, added] = constants_.try_emplace(bits_of(value));
  if (added) {
    entry->second = add({.values = {value}, .bounds = {value, value}, .is_truth = bits_of(value) == 0 || value == 1});
  }
  return entry->second;
}

NodeId IrGraph::add_values(Node node, Width width) {
  const std::vector<double>& values = node.values;
  const double first = values.empty() ? 0 : values.front();
  if (std::ranges::all_of(values, [&](double value) { return bits_of(value) == bits_of(first); }))
    return constant(first);
  if (width == Width::kDouble && std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    const auto [low, high] = std::ranges::minmax(values);
    node.bounds = {low, high};
    node.is_truth = std::ranges::all_of(values, [](double value) { return bits_of(value) == 0 || value == 1; });
  }
  return add(std::move(node));
}

NodeId IrGraph::input(Side side, Codes codes, std::vector<double> values, Width width) {
  Node node{.kind = Node::Kind::kInput, .values = std::move(values), .codes = std::move(codes)};
  node.varies[side] = true;
  return add_values(std::move(node), width);
}

NodeId IrGraph::look_up(NodeId row_start, NodeId column, std::vector<double> table, Width width) {
  return add_values({.kind = Node::Kind::kLookUp,
                     .op = Op::kLookUp,
                     .operands = {row_start, column, kFalse},
                     .values = std::move(table),
                     .varies = {(*this)[row_start].varies.job, (*this)[column].varies.slot}},
                    width);
}

NodeId IrGraph::look_up_bit(NodeId row_start, NodeId place, std::vector<double> words) {
  if (std::ranges::all_of(words, [](double word) { return bits_of(word) == 0; })) return kFalse;
  const BySide<bool> varies{(*this)[row_start].varies.job, (*this)[place].varies.slot};
  if (!varies.job && !varies.slot) return kTrue;  // It has one cell.
  return add({.kind = Node::Kind::kLookUp,
              .op = Op::kLookUpBit,
              .operands = {row_start, place, kFalse},
              .values = std::move(words),
              .varies = varies,
              .bounds = {0, 1},
              .is_truth = true});
}

NodeId IrGraph::moving(std::size_t number, Bounds bounds) {
  return add(
      {.kind = Node::Kind::kMoving, .values = {static_cast<double>(number)}, .varies = {true, true}, .bounds = bounds});
}

NodeId IrGraph::apply(Op op, NodeId a, NodeId b, NodeId c) {
  if ((op == Op::kAnd || op == Op::kOr) && b < a) std::swap(a, b);
  if (const std::optional<NodeId> simpler = simplified(op, a, b, c)) return *simpler;
  const auto [entry, added] = operations_.try_emplace({op, {a, b, c}});
  if (!added) return entry->second;
  Node node{.kind = Node::Kind::kOperation, .op = op, .operands = {a, b, c}, .bounds = bounds_of(op, a, b, c)};
  for (const NodeId operand : node.operands) {
    for (const Side side : kBothSides) node.varies[side] = node.varies[side] || (*this)[operand].varies[side];
  }
  node.is_truth = gives_truth(op) || (op == Op::kSelect && (*this)[b].is_truth && (*this)[c].is_truth);
  return entry->second = add(std::move(node));
}

std::optional<NodeId> IrGraph::simplified(Op op, NodeId a, NodeId b, NodeId c) {
  const auto is_constant = [&](NodeId node_id) { return (*this)[node_id].kind == Node::Kind::kConstant; };
  const auto value = [&](NodeId node_id) { return (*this)[node_id].values.front(); };
  if (is_constant(a) && is_constant(b) && is_constant(c)) {
    return constant(kernels::execute(op, value(a), value(b), value(c), nullptr));
  }
  if (op == Op::kSelect) return simplified_select(a, b, c);
  if (op == Op::kAnd || op == Op::kOr) return simplified_logic(op, a, b);
  const Node& left = (*this)[a];
  if (b == kFalse && left.is_truth) {
    if (op == Op::kNotEqual) return a;
    const bool negated = left.kind == Node::Kind::kOperation && left.op == Op::kEqual && left.operands[1] == kFalse;
    if (op == Op::kEqual && negated && (*this)[left.operands[0]].is_truth) return left.operands[0];
    if (op == Op::kEqual && left.kind == Node::Kind::kOperation && left.op == Op::kEqual && !negated)
      return apply(Op::kNotEqual, left.operands[0], left.operands[1]);
  }
  return decided_comparison(op, a, b);
}

/// A constant sorts first.
std::optional<NodeId> IrGraph::simplified_logic(Op op, NodeId a, NodeId b) {
  if (a == (op == Op::kAnd ? kFalse : kTrue)) return a;
  if (a == b || (*this)[a].kind == Node::Kind::kConstant) return b;
  if (op == Op::kOr) return std::nullopt;
  return (*this)[a].varies.slot ? guarded_comparison(b, a) : guarded_comparison(a, b);
}

/// A job that fails a guard of its own brings NaN to the comparison, which spares the kernels an instruction.
std::optional<NodeId> IrGraph::guarded_comparison(NodeId guard, NodeId comparison) {
  const Node& node = (*this)[comparison];
  const Op op = node.op;
  if ((*this)[guard].varies.slot || !node.is_mixed() || node.kind != Node::Kind::kOperation ||
      (op != Op::kLess && op != Op::kLessOrEqual && op != Op::kEqual))
    return std::nullopt;
  std::array<NodeId, 2> operands{node.operands[0], node.operands[1]};
  NodeId& own = (*this)[operands[0]].varies.slot ? operands[1] : operands[0];
  if (std::ranges::any_of(operands, [&](NodeId id) { return (*this)[id].is_mixed(); })) return std::nullopt;
  own = select(guard, own, constant(std::nan("")));
  return apply(op, operands[0], operands[1]);
}

std::optional<NodeId> IrGraph::simplified_select(NodeId condition, NodeId if_true, NodeId if_false) {
  if (condition == kTrue || if_true == if_false) return if_true;
  if (condition == kFalse) return if_false;
  if (if_false == kFalse && (*this)[if_true].is_truth) return both(condition, if_true);
  if (if_true == kTrue && (*this)[if_false].is_truth) return either(condition, if_false);
  return std::nullopt;
}

std::optional<NodeId> IrGraph::decided_comparison(Op op, NodeId a, NodeId b) const {
  const Bounds left = (*this)[a].bounds;
  const Bounds right = (*this)[b].bounds;
  const bool right_is_constant = (*this)[b].kind == Node::Kind::kConstant;  // It may be infinite.
  if (!left.known() || (!right.known() && !right_is_constant)) return std::nullopt;
  const bool below = left.high < right.low;
  const bool above = left.low > right.high;
  if (op == Op::kLess && (below || left.low >= right.high)) return below ? kTrue : kFalse;
  if (op == Op::kLessOrEqual && (above || left.high <= right.low)) return above ? kFalse : kTrue;
  if ((op == Op::kEqual || op == Op::kNotEqual) && (below || above)) return op == Op::kEqual ? kFalse : kTrue;
  return std::nullopt;
}

Bounds IrGraph::bounds_of(Op op, NodeId a, NodeId b, NodeId c) const {
  const Bounds left = (*this)[a].bounds;
  const Bounds right = (*this)[b].bounds;
  const Bounds found = kernels::bounds_of(op, left, right, (*this)[c].bounds);
  // Where a divisor may be 0, only quotients of integers matter, and those are no larger than the dividend.
  return op == Op::kQuotient && right.known() && right.may_be_zero() ? Bounds{-left.magnitude(), left.magnitude()}
                                                                     : found;
}

void IrGraph::assume_within(NodeId node_id, double magnitude) {
  Bounds& bounds = nodes_[static_cast<std::size_t>(node_id)].bounds;
  if (bounds.magnitude() > magnitude) bounds = {-magnitude, magnitude};
}

const std::vector<double>& NodeValues::of(NodeId node_id) {
  if (const auto found = known_.find(node_id); found != known_.end()) return found->second;
  return known_.emplace(node_id, computed(graph_[node_id])).first->second;
}

std::vector<double> NodeValues::computed(const IrGraph::Node& node) {
  using Kind = IrGraph::Node::Kind;
  std::vector<double> out(ads_, node.kind == Kind::kConstant ? node.values.front() : 0);
  if (node.kind == Kind::kInput)
    std::ranges::transform(*node.codes, out.begin(), [&](std::uint32_t code) { return node.values[code]; });
  if (node.kind == Kind::kConstant || node.kind == Kind::kInput) return out;
  const auto operand = [&](std::size_t place) { return of(node.operands[place]).data(); };
  kernels::cpu::execute_columns(node.op, {operand(0), operand(1), operand(2)}, node.values.data(), out);
  return out;
}

}  // namespace updraft::plan
