#include "host/plan/compile/tables/truth_table.hpp"

#include <algorithm>

namespace updraft::plan {

TruthTable::TruthTable(std::size_t rows, std::size_t width) : words_in_a_row_((width + 63) / 64) {
  for (Plane& plane : planes_) plane.resize(rows * words_in_a_row_ + kernels::kWordsBehindBits);
}

bool TruthTable::can_hold(const classad::Value& value) { return std::ranges::count(kTypes, value.type()) > 0; }

void TruthTable::set(std::size_t row, std::size_t place, const classad::Value& value) {
  if (value.truth() == false) return;
  set_bit(planes_.at(static_cast<std::size_t>(std::ranges::find(kTypes, value.type()) - kTypes.begin())), row, place);
}

Typed TruthTable::look_up(TypedNodes& nodes, IrGraph& graph, NodeId row_start, NodeId place) && {
  std::array<NodeId, kTypes.size()> is{};
  std::ranges::transform(planes_, is.begin(),
                         [&](Plane& plane) { return graph.look_up_bit(row_start, place, std::move(plane)); });
  const auto [is_true, is_undefined, is_error, is_aborted] = is;
  Typed result =
      nodes.boolean_where(graph.negation(graph.either(is_undefined, graph.either(is_error, is_aborted))), is_true);
  result.truthy = is_true;
  for (std::size_t plane = 1; plane < is.size(); ++plane) result.is(kTypes.at(plane)) = is.at(plane);
  return result;
}

}  // namespace updraft::plan
