#include "host/plan/compile/emitter.hpp"

#include <algorithm>
#include <cstring>

namespace updraft::plan {
namespace {

using kernels::Operand;
using Node = IrGraph::Node;

template <class T>
std::uint32_t next_index(const std::vector<T>& items) {
  return static_cast<std::uint32_t>(items.size());
}

/// The mixed nodes that a result needs, in an order of execution, each with a register.
class Schedule {
 public:
  Schedule(const IrGraph& graph, NodeId result) : graph_(graph) {
    visit(result);
    std::vector<std::uint32_t> spare;
    for (const NodeId node_id : steps_) {
      for (const NodeId operand : graph_[node_id].operands) {
        if (graph_[operand].is_mixed() && --uses_[operand] == 0) spare.push_back(register_of_[operand]);
      }
      if (spare.empty()) spare.push_back(registers_++);
      register_of_[node_id] = spare.back();
      spare.pop_back();
    }
  }

  [[nodiscard]] const std::vector<NodeId>& steps() const { return steps_; }
  [[nodiscard]] std::uint32_t registers() const { return registers_; }
  [[nodiscard]] std::uint32_t register_of(NodeId node_id) const { return register_of_.at(node_id); }

 private:
  void visit(NodeId node_id) {
    if (!graph_[node_id].is_mixed() || uses_[node_id]++ > 0) return;
    // Older nodes first: a long chain then holds one register, not one for each of its links.
    std::array<NodeId, 3> operands = graph_[node_id].operands;
    std::ranges::sort(operands);
    for (const NodeId operand : operands) visit(operand);
    steps_.push_back(node_id);
  }

  const IrGraph& graph_;
  std::vector<NodeId> steps_;
  std::unordered_map<NodeId, std::uint32_t> uses_;
  std::unordered_map<NodeId, std::uint32_t> register_of_;
  std::uint32_t registers_ = 0;
};

}  // namespace

class Draft {
 public:
  Draft(const IrGraph& of, NodeId wanted, Schedule order, BySide<std::size_t> ads)
      : graph(of), result(wanted), schedule(std::move(order)), jobs(ads.job), ads_(ads) {
    for (const NodeId step : schedule.steps())
      std::ranges::for_each(graph[step].operands, [&](NodeId node_id) { supply(node_id); });
    supply(result);
    if (!graph[result].varies.slot) values(result, Side::kJob);
    for (const NodeId parameter : parameters) jobs.refine(known(parameter, Side::kJob));
  }

  /// Of an operand or a result that does not vary with the other side.
  [[nodiscard]] const std::vector<double>& known(NodeId node_id, Side side) const { return values_[side].at(node_id); }

  const IrGraph& graph;
  NodeId result;
  Schedule schedule;
  std::vector<NodeId> parameters;
  EquivalenceClasses jobs;

 private:
  void supply(NodeId node_id) {
    const BySide<bool> varies = graph[node_id].varies;
    if (varies.job == varies.slot) return;
    values(node_id, varies.job ? Side::kJob : Side::kSlot);
    if (varies.job && std::ranges::find(parameters, node_id) == parameters.end()) parameters.push_back(node_id);
  }

  /// A node of one side, for each ad of that side.
  const std::vector<double>& values(NodeId node_id, Side side) {
    const auto [entry, added] = values_[side].try_emplace(node_id);
    std::vector<double>& out = entry->second;
    if (!added) return out;
    const Node& node = graph[node_id];
    out.resize(ads_[side]);
    if (node.kind == Node::Kind::kConstant) {
      std::ranges::fill(out, node.values.front());
    } else if (node.kind == Node::Kind::kInput) {
      std::ranges::transform(*node.codes, out.begin(), [&](std::uint32_t code) { return node.values[code]; });
    } else {
      const std::vector<double>& a = values(node.operands[0], side);
      const std::vector<double>& b = values(node.operands[1], side);
      const std::vector<double>& c = values(node.operands[2], side);
      for (std::size_t i = 0; i < out.size(); ++i)
        out[i] = kernels::execute(node.op, a[i], b[i], c[i], node.values.data());
    }
    return out;
  }

  BySide<std::size_t> ads_;
  BySide<std::unordered_map<NodeId, std::vector<double>>> values_;
};

std::shared_ptr<const Draft> draft(const IrGraph& graph, NodeId result, BySide<std::size_t> ads) {
  Schedule schedule(graph, result);
  if (schedule.registers() > kernels::kMaxRegisters) return nullptr;
  return std::make_shared<Draft>(graph, result, std::move(schedule), ads);
}

Emitted Emitter::emit(const Draft& draft) {
  operands_.clear();
  const kernels::Range instructions{next_index(problem_.instructions), next_index(draft.schedule.steps())};
  for (const NodeId node_id : draft.schedule.steps()) problem_.instructions.push_back(instruction(draft, node_id));
  const std::uint32_t program = next_index(problem_.programs);
  problem_.programs.push_back({instructions, operand(draft, draft.result)});

  Emitted emitted{draft.jobs, {}, {}};
  const auto parameters = base::mapped(draft.parameters, [&](NodeId id) { return &draft.known(id, Side::kJob); });
  for (const std::uint32_t job : emitted.jobs.firsts()) {
    emitted.calls.push_back({program, next_index(problem_.scalars)});
    for (const std::vector<double>* parameter : parameters) problem_.scalars.push_back((*parameter)[job]);
  }
  if (!draft.graph[draft.result].varies.slot) {
    const std::vector<double>& results = draft.known(draft.result, Side::kJob);
    emitted.uniform = base::mapped(emitted.jobs.firsts(), [&](std::uint32_t job) { return results[job]; });
  }
  return emitted;
}

kernels::Instruction Emitter::instruction(const Draft& draft, NodeId node_id) {
  const Node& node = draft.graph[node_id];
  kernels::Instruction step{node.op, static_cast<std::uint8_t>(draft.schedule.register_of(node_id)),
                            operand(draft, node.operands[0]), operand(draft, node.operands[1]),
                            operand(draft, node.operands[2])};
  if (node.kind == Node::Kind::kLookUp) {
    step.c.index = scalar(static_cast<double>(problem_.tables.size()));
    problem_.tables.insert(problem_.tables.end(), node.values.begin(), node.values.end());
  }
  return step;
}

Operand Emitter::operand(const Draft& draft, NodeId node_id) {
  const Node& node = draft.graph[node_id];
  if (node.is_mixed()) return {Operand::Source::kRegister, draft.schedule.register_of(node_id)};
  const auto [entry, added] = operands_.try_emplace(node_id);
  if (!added) return entry->second;
  if (node.varies.slot) return entry->second = {Operand::Source::kColumn, column(draft.known(node_id, Side::kSlot))};
  if (!node.varies.job) return entry->second = {Operand::Source::kConstant, scalar(node.values.front())};
  const auto place = std::ranges::find(draft.parameters, node_id) - draft.parameters.begin();
  return entry->second = {Operand::Source::kParameter, static_cast<std::uint32_t>(place)};
}

std::uint32_t Emitter::column(const std::vector<double>& values) {
  const std::size_t stride = kernels::padded(problem_.slots);
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  const std::size_t hash = std::hash<std::string_view>()(bytes);
  for (auto [entry, end] = columns_by_hash_.equal_range(hash); entry != end; ++entry) {
    if (std::memcmp(&problem_.columns[entry->second * stride], bytes.data(), bytes.size()) == 0) return entry->second;
  }
  const auto index = static_cast<std::uint32_t>(problem_.columns.size() / stride);
  problem_.columns.insert(problem_.columns.end(), values.begin(), values.end());
  problem_.columns.resize((index + 1) * stride);
  columns_by_hash_.emplace(hash, index);
  return index;
}

std::uint32_t Emitter::scalar(double value) {
  problem_.scalars.push_back(value);
  return next_index(problem_.scalars) - 1;
}

}  // namespace updraft::plan
