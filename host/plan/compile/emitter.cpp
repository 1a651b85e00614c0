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

}  // namespace

/// The mixed nodes that a result needs, in an order of execution, each with a register.
class Schedule {
 public:
  Schedule(const IrGraph& graph, NodeId result) : graph_(graph), result_(result) {
    visit(result);
    std::vector<std::uint32_t> spare;
    for (const NodeId node_id : steps_) {
      for (const NodeId operand : graph_[node_id].operands) {
        if (graph_[operand].is_step() && --uses_[operand] == 0) spare.push_back(register_of_[operand]);
      }
      if (spare.empty()) spare.push_back(registers_++);
      register_of_[node_id] = spare.back();
      spare.pop_back();
    }
  }

  [[nodiscard]] NodeId result() const { return result_; }
  [[nodiscard]] const std::vector<NodeId>& steps() const { return steps_; }
  [[nodiscard]] std::uint32_t registers() const { return registers_; }
  [[nodiscard]] std::uint32_t register_of(NodeId node_id) const { return register_of_.at(node_id); }

 private:
  void visit(NodeId node_id) {
    if (!graph_[node_id].is_step() || uses_[node_id]++ > 0) return;
    // Older nodes first: a long chain then holds one register, not one for each of its links.
    std::array<NodeId, 3> operands = graph_[node_id].operands;
    std::ranges::sort(operands);
    for (const NodeId operand : operands) visit(operand);
    steps_.push_back(node_id);
  }

  const IrGraph& graph_;
  NodeId result_;
  std::vector<NodeId> steps_;
  std::unordered_map<NodeId, std::uint32_t> uses_;
  std::unordered_map<NodeId, std::uint32_t> register_of_;
  std::uint32_t registers_ = 0;
};

class Draft {
 public:
  Draft(const IrGraph& of, std::vector<Schedule> orders, std::vector<std::uint32_t> chosen, BySide<std::size_t> ads)
      : graph(of),
        schedules(std::move(orders)),
        schedule_of_job(std::move(chosen)),
        jobs(ads.job),
        values_{{of, ads.job}, {of, ads.slot}} {
    for (const Schedule& schedule : schedules) {
      for (const NodeId step : schedule.steps())
        std::ranges::for_each(graph[step].operands, [&](NodeId node_id) { supply(node_id); });
      supply(schedule.result());
    }
    if (is_uniform()) values_.job.of(schedules.front().result());
    jobs.refine(schedule_of_job, schedules.size());
    for (const NodeId parameter : parameters) {
      const Node& node = graph[parameter];
      const bool has_distinct_values = node.kind == Node::Kind::kInput && !node.is_truth;
      has_distinct_values ? jobs.refine(*node.codes, node.values.size()) : jobs.refine(known(parameter, Side::kJob));
    }
  }

  [[nodiscard]] bool is_uniform() const {
    return schedules.size() == 1 && !graph[schedules.front().result()].varies.slot;
  }
  /// Of an operand or a result that does not vary with the other side.
  [[nodiscard]] const std::vector<double>& known(NodeId node_id, Side side) const {
    return values_[side].known(node_id);
  }

  const IrGraph& graph;
  std::vector<Schedule> schedules;
  std::vector<std::uint32_t> schedule_of_job;  ///< It may be empty if there is only one.
  std::vector<NodeId> parameters;
  EquivalenceClasses jobs;

 private:
  void supply(NodeId node_id) {
    const BySide<bool> varies = graph[node_id].varies;
    if (varies.job == varies.slot) return;
    values_[varies.job ? Side::kJob : Side::kSlot].of(node_id);
    if (varies.job && std::ranges::find(parameters, node_id) == parameters.end()) parameters.push_back(node_id);
  }

  BySide<NodeValues> values_;
};

std::shared_ptr<const Draft> draft(const IrGraph& graph, const Results& results, BySide<std::size_t> ads) {
  auto schedules = base::mapped(results.nodes, [&](NodeId result) { return Schedule(graph, result); });
  if (std::ranges::any_of(schedules, [](const Schedule& one) { return one.registers() > kernels::kMaxRegisters; }))
    return nullptr;
  return std::make_shared<Draft>(graph, std::move(schedules), results.of_job, ads);
}

void Emitter::add_program(const Draft& draft, const Schedule& schedule) {
  const kernels::Range instructions{next_index(problem_.instructions), next_index(schedule.steps())};
  for (const NodeId node_id : schedule.steps()) problem_.instructions.push_back(instruction(draft, schedule, node_id));
  problem_.programs.push_back({instructions, operand(draft, schedule, schedule.result())});
}

Emitted Emitter::emit(const Draft& draft) {
  operands_.clear();
  const std::uint32_t first_program = next_index(problem_.programs);
  for (const Schedule& schedule : draft.schedules) add_program(draft, schedule);

  Emitted emitted{draft.jobs, {}, {}};
  const auto parameters = base::mapped(draft.parameters, [&](NodeId id) { return &draft.known(id, Side::kJob); });
  for (const std::uint32_t job : emitted.jobs.firsts()) {
    const std::uint32_t program = first_program + (draft.schedules.size() > 1 ? draft.schedule_of_job[job] : 0);
    emitted.calls.push_back({program, next_index(problem_.scalars)});
    for (const std::vector<double>* parameter : parameters) problem_.scalars.push_back((*parameter)[job]);
  }
  if (draft.is_uniform()) {
    const std::vector<double>& results = draft.known(draft.schedules.front().result(), Side::kJob);
    emitted.uniform = base::mapped(emitted.jobs.firsts(), [&](std::uint32_t job) { return results[job]; });
  }
  return emitted;
}

kernels::Instruction Emitter::instruction(const Draft& draft, const Schedule& schedule, NodeId node_id) {
  const Node& node = draft.graph[node_id];
  kernels::Instruction step{node.op, static_cast<std::uint8_t>(schedule.register_of(node_id)),
                            operand(draft, schedule, node.operands[0]), operand(draft, schedule, node.operands[1]),
                            operand(draft, schedule, node.operands[2])};
  if (node.kind == Node::Kind::kLookUp) {
    step.c.index = scalar(static_cast<double>(problem_.tables.size()));
    problem_.tables.insert(problem_.tables.end(), node.values.begin(), node.values.end());
  }
  return step;
}

Operand Emitter::operand(const Draft& draft, const Schedule& schedule, NodeId node_id) {
  const Node& node = draft.graph[node_id];
  if (node.kind == Node::Kind::kMoving) return moving_operand(static_cast<std::size_t>(node.values.front()));
  if (node.is_mixed()) return {Operand::Source::kRegister, schedule.register_of(node_id)};
  const auto [entry, added] = operands_.try_emplace(node_id);
  if (!added) return entry->second;
  if (node.varies.slot) return entry->second = {Operand::Source::kColumn, column(draft.known(node_id, Side::kSlot))};
  if (!node.varies.job) return entry->second = {Operand::Source::kConstant, scalar(node.values.front())};
  const auto place = std::ranges::find(draft.parameters, node_id) - draft.parameters.begin();
  return entry->second = {Operand::Source::kParameter, static_cast<std::uint32_t>(place)};
}

Operand Emitter::moving_operand(std::size_t number) {
  const auto [entry, added] = moving_operands_.try_emplace(number);
  if (!added) return entry->second;
  const double any = numbers_[number].low;
  if (numbers_[number].side == Side::kJob)
    return entry->second = {Operand::Source::kConstant, problem_.moving_scalars.emplace_back(scalar(any))};
  problem_.moving_columns.push_back(static_cast<std::uint32_t>(problem_.column_count()));
  problem_.columns.resize(problem_.columns.size() + kernels::padded(problem_.slots), any);
  return entry->second = {Operand::Source::kColumn, problem_.moving_columns.back()};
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
