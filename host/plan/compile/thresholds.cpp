#include "host/plan/compile/thresholds.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <set>

#include "host/ads/ad_list.hpp"
#include "host/plan/equivalence_classes.hpp"

namespace updraft::plan {
namespace {

using kernels::Op;
using Node = IrGraph::Node;

/// What a node does, for any one slot, as the job's number rises.
enum class Trend : std::uint8_t { kSteady = 0, kRises = 1, kFalls = 2, kAny = kRises | kFalls };

Trend operator|(Trend a, Trend b) { return static_cast<Trend>(static_cast<unsigned>(a) | static_cast<unsigned>(b)); }

Trend reversed(Trend trend) {
  return trend == Trend::kRises ? Trend::kFalls : trend == Trend::kFalls ? Trend::kRises : trend;
}

Trend times(Trend trend, IrGraph::Bounds factor) {
  return factor.low >= 0 ? trend : factor.high <= 0 ? reversed(trend) : trend | reversed(trend);
}

/// Rounding never reverses an order, so what holds of real numbers holds of doubles. Known bounds rule NaN out.
class Trends {
 public:
  Trends(const IrGraph& graph, NodeId number) : graph_(graph), number_(number) {}

  Trend of(NodeId id) {
    if (const auto known = known_.find(id); known != known_.end()) return known->second;
    const Node& node = graph_[id];
    if (!node.bounds.known() || node.kind == Node::Kind::kMoving) return Trend::kAny;
    if (!node.is_mixed()) return id == number_ ? Trend::kRises : Trend::kSteady;
    const Trend trend = of_operation(node);
    steps.push_back(id);
    return known_[id] = trend;
  }

  std::vector<NodeId> steps;  ///< The mixed nodes, each after its operands.

 private:
  Trend of_operation(const Node& node) {
    const auto [a, b, c] = node.operands;
    const IrGraph::Bounds left = graph_[a].bounds;
    const IrGraph::Bounds right = graph_[b].bounds;
    switch (node.op) {
      case Op::kAdd:
      case Op::kAnd:
      case Op::kOr:
      case Op::kToFloat: return of(a) | of(b);
      case Op::kSubtract: return of(a) | reversed(of(b));
      case Op::kLess:
      case Op::kLessOrEqual: return reversed(of(a)) | of(b);
      case Op::kMultiply: return times(of(a), right) | times(of(b), left);
      case Op::kDivide:
      case Op::kQuotient: return right.may_be_zero() ? Trend::kAny : times(of(a), right) | times(reversed(of(b)), left);
      case Op::kEqual: return b == IrGraph::kFalse && graph_[a].is_truth ? reversed(of(a)) : Trend::kAny;
      case Op::kSelect: return of(a) == Trend::kSteady ? of(b) | of(c) : Trend::kAny;
      default: return Trend::kAny;
    }
  }

  const IrGraph& graph_;
  NodeId number_;
  std::unordered_map<NodeId, Trend> known_;
};

/// A clause as `guard && body`, where the guard is all of it that reads only the job.
struct Conjuncts {
  NodeId guard = IrGraph::kTrue;
  NodeId body = IrGraph::kTrue;

  void add(IrGraph& graph, NodeId id, int depth = 0) {
    constexpr int kMostDepth = 8;
    const Node& node = graph[id];
    if (node.is_mixed() && node.kind == Node::Kind::kOperation && node.op == Op::kAnd && depth < kMostDepth) {
      const std::array<NodeId, 3> operands = node.operands;
      add(graph, operands[0], depth + 1);
      add(graph, operands[1], depth + 1);
      return;
    }
    NodeId& part = node.varies.slot ? body : guard;
    part = graph.both(part, id);
  }
};

/// The nodes that jobs bring to a mixed one.
std::vector<NodeId> numbers_in(const IrGraph& graph, NodeId root) {
  std::vector<NodeId> numbers;
  std::set<NodeId> seen;
  for (std::vector pending{root}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (!graph[id].varies.job || !seen.insert(id).second) continue;
    if (graph[id].is_mixed()) std::ranges::copy(graph[id].operands, std::back_inserter(pending));
    if (!graph[id].is_mixed()) numbers.push_back(id);
  }
  return numbers;
}

/// For each slot, the last of `numbers` that passes the last of `steps`, or NaN. Those that pass come first.
std::vector<double> last_passing(const IrGraph& graph, std::span<const NodeId> steps, NodeId number,
                                 std::span<const double> numbers, NodeValues& of_slots, std::size_t slots) {
  std::vector<std::size_t> passing(slots);
  const auto tried_for = [&](std::size_t count, std::size_t step) { return std::min(count + step, numbers.size()); };
  for (std::size_t step = std::bit_floor(numbers.size()); step > 0; step /= 2) {
    of_slots.set(number, base::mapped(passing, [&](std::size_t count) { return numbers[tried_for(count, step) - 1]; }));
    for (const NodeId id : steps) of_slots.set(id, of_slots.computed(graph[id]));
    const std::vector<double>& passes = of_slots.of(steps.back());
    for (std::size_t slot = 0; slot < slots; ++slot)
      passing[slot] = tried_for(passing[slot], step * static_cast<std::size_t>(passes[slot] != 0));
  }
  return base::mapped(passing, [&](std::size_t count) { return count > 0 ? numbers[count - 1] : std::nan(""); });
}

bool is_one_step(const IrGraph& graph, NodeId id) {
  return std::ranges::none_of(graph[id].operands, [&](NodeId operand) { return graph[operand].is_mixed(); });
}

/// The jobs by their values of a number. Nothing if it has too many values for each to get a column.
std::optional<EquivalenceClasses> few_classes_by(std::span<const double> of_jobs) {
  constexpr std::size_t kMostColumns = 16;
  std::vector<double> distinct;
  std::vector<std::uint32_t> codes;
  for (const double value : of_jobs) {
    codes.push_back(static_cast<std::uint32_t>(std::ranges::find(distinct, value) - distinct.begin()));
    if (codes.back() == kMostColumns) return std::nullopt;
    if (codes.back() == distinct.size()) distinct.push_back(value);
  }
  EquivalenceClasses classes(of_jobs.size());
  classes.refine(codes, distinct.size());
  return classes;
}

/// The distinct values, those that pass most easily first.
std::vector<double> by_ease(std::vector<double> values, Trend trend) {
  boost::sort::pdqsort(values.begin(), values.end());
  values.erase(std::ranges::unique(values).begin(), values.end());
  if (trend == Trend::kRises) std::ranges::reverse(values);
  return values;
}

}  // namespace

Results as_threshold(IrGraph& graph, NodeId clause, BySide<std::size_t> ads, std::size_t least_values) {
  if (std::min(ads.job, ads.slot / 4 + 1) < least_values || !graph[clause].is_mixed() || is_one_step(graph, clause))
    return {{clause}};
  Conjuncts parts;
  parts.add(graph, clause);
  std::vector<NodeId> numbers = numbers_in(graph, parts.body);
  if (numbers.size() == 1) numbers.push_back(IrGraph::kFalse);
  if (numbers.size() != 2) return {{clause}};
  NodeValues of_jobs(graph, ads.job);
  for (const auto& [fine, coarse] : {std::pair(numbers[0], numbers[1]), std::pair(numbers[1], numbers[0])}) {
    Trends trends(graph, fine);
    const Trend trend = trends.of(parts.body);
    const auto classes =
        trend == Trend::kRises || trend == Trend::kFalls ? few_classes_by(of_jobs.of(coarse)) : std::nullopt;
    if (!classes) continue;
    const std::vector<double> values = by_ease(of_jobs.of(fine), trend);
    if (values.size() < least_values * classes->size()) continue;

    const auto each_slot = std::make_shared<const std::vector<std::uint32_t>>(ads::all_indices(ads.slot));
    const NodeId own = graph.select(parts.guard, fine, graph.constant(std::nan("")));  // NaN passes nothing.
    NodeValues of_slots(graph, ads.slot);
    const auto comparison_for = [&, fine = fine, coarse = coarse](std::uint32_t job) {
      of_slots.set(coarse, std::vector(ads.slot, of_jobs.of(coarse)[job]));
      const NodeId bound =
          graph.input(Side::kSlot, each_slot, last_passing(graph, trends.steps, fine, values, of_slots, ads.slot));
      return trend == Trend::kRises ? graph.apply(Op::kLessOrEqual, bound, own)
                                    : graph.apply(Op::kLessOrEqual, own, bound);
    };
    return {base::mapped(classes->firsts(), comparison_for), classes->class_of()};
  }
  return {{clause}};
}

}  // namespace updraft::plan
