// What one side brings to a term that reads both.
#pragma once

#include <functional>

#include "host/plan/compile/term_evaluator.hpp"

namespace updraft::plan {

/// Beyond this, a chain of selects costs more than it is worth.
inline constexpr std::size_t kMostAlternatives = 64;

/// For each of the ads at `indices`, the index of the child that a choice takes.
[[nodiscard]] std::vector<std::uint32_t> children_chosen(const Term& choice, std::span<const std::uint32_t> indices);

using ValuesOf = std::function<std::shared_ptr<const ValueColumn>(const Term& one_sided)>;

/// The classes of the ads at `indices` of one side that bring the same values to a term. They are often far fewer than
/// those that agree on what it reads: for `Rack % 2 == RequestCpus` there are two, however many racks there are.
[[nodiscard]] EquivalenceClasses classes_by_inputs(const Term& term, const MatchInputs& match_inputs, Side side,
                                                   std::span<const std::uint32_t> indices, const ValuesOf& values_of);

}  // namespace updraft::plan
