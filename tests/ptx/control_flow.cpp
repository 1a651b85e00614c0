// Cooper, Harvey and Kennedy's iteration for dominators, on the reversed graph.
#include "tests/ptx/control_flow.hpp"

namespace updraft::ptx {
namespace {

/// The edges out of each instruction. One more node, the last, follows every exit.
using Graph = std::vector<std::vector<Place>>;

Graph successors_in(const std::vector<Instruction>& code) {
  const auto end = static_cast<Place>(code.size());
  Graph successors(code.size() + 1);
  for (Place place = 0; place < end; ++place) {
    const Instruction& instruction = code[place];
    const Kind kind = instruction.kind;
    successors[place] = kind == Kind::kExit ? std::vector{end} : instruction.targets;
    const bool leaves = kind == Kind::kExit || kind == Kind::kBranch || kind == Kind::kTrap;
    if (!leaves || instruction.guard != kSink) successors[place].push_back(place + 1);
  }
  return successors;
}

/// The nodes that reach the last one, in the post-order of a walk back from it.
std::vector<Place> walk_back(const Graph& successors) {
  Graph unwalked(successors.size());
  for (Place place = 0; place < successors.size(); ++place)
    for (const Place next : successors[place]) unwalked[next].push_back(place);

  std::vector<Place> order;
  std::vector<bool> seen(successors.size());
  for (std::vector trail{static_cast<Place>(successors.size() - 1)}; !trail.empty();) {
    std::vector<Place>& predecessors = unwalked[trail.back()];
    if (predecessors.empty()) {
      order.push_back(trail.back());
      trail.pop_back();
      continue;
    }
    const Place previous = predecessors.back();
    predecessors.pop_back();
    if (!seen[previous]) trail.push_back(previous);
    seen[previous] = true;
  }
  return order;
}

std::vector<Place> post_dominators(const Graph& successors) {
  const std::vector<Place> order = walk_back(successors);
  std::vector<std::size_t> rank(successors.size());
  for (std::size_t index = 0; index < order.size(); ++index) rank[order[index]] = index;

  std::vector<Place> parent(successors.size(), kNowhere);
  parent.back() = order.back();
  const auto common = [&](Place left, Place right) {
    while (left != right) {
      Place& lower = rank[left] < rank[right] ? left : right;
      lower = parent[lower];
    }
    return left;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (auto place = order.rbegin() + 1; place != order.rend(); ++place) {
      Place meeting = kNowhere;
      for (const Place next : successors[*place])
        if (parent[next] != kNowhere) meeting = meeting == kNowhere ? next : common(meeting, next);
      changed |= std::exchange(parent[*place], meeting) != meeting;
    }
  }
  return parent;
}

}  // namespace

void find_joins(std::vector<Instruction>& code) {
  const std::vector<Place> joins = post_dominators(successors_in(code));
  for (std::size_t place = 0; place < code.size(); ++place)
    if (code[place].kind == Kind::kBranch && joins[place] < code.size()) code[place].join = joins[place];
}

}  // namespace updraft::ptx
