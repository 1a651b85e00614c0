#pragma once

#include "host/plan/compile/ir_graph.hpp"

namespace updraft::plan {

/// Turns a clause that can only rise, or only fall, with one number of the job into one comparison with a column.
///
/// For `Work / KFlops < Hours * 3600`, that column has the most work that each slot takes. It is found by bisecting
/// among the jobs' own values with the clause's own instructions, so no rounding can differ. A comparison is quicker on
/// every back end, and can have an index.
///
/// The clause may read one more number of the job if that takes few values, as `RequestCpus` does. Each of those then
/// gets a column. Any other clause is returned as it is, and so is one with fewer than `least_values` for each column,
/// or with fewer than four times as many slots.
[[nodiscard]] Results as_threshold(IrGraph& graph, NodeId clause, BySide<std::size_t> ads, std::size_t least_values);

}  // namespace updraft::plan
