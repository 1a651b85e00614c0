#include "host/plan/compile/tables/input_classes.hpp"

#include <algorithm>
#include <unordered_set>

#include "host/base/mapped.hpp"
#include "host/plan/compile/tables/device_kinds.hpp"

namespace updraft::plan {

std::vector<std::uint32_t> children_chosen(const Term& choice, std::span<const std::uint32_t> indices) {
  return base::mapped(indices, [&](std::uint32_t index) {
    return static_cast<std::uint32_t>(choice.child_for(choice.column->codes()[index]));
  });
}

EquivalenceClasses classes_by_inputs(const Term& term, const MatchInputs& match_inputs, Side side,
                                     std::span<const std::uint32_t> indices, const ValuesOf& values_of) {
  EquivalenceClasses classes(indices.size());
  std::unordered_set<const Term*> seen;
  for (std::vector pending{&term}; !pending.empty();) {
    const Term& part = *pending.back();
    pending.pop_back();
    if (!part.reads.any(side) || !seen.insert(&part).second) continue;
    if (!part.is_mixed()) {
      const std::shared_ptr<const ValueColumn> column = values_of(part);
      classes.refine(column->codes, column->values.size());
    } else if (const auto devices = side == Side::kSlot ? DeviceKinds::of(part, match_inputs) : std::nullopt) {
      const std::vector<std::uint32_t>& class_of = devices->classes().class_of();
      classes.refine(base::mapped(indices, [&](std::uint32_t slot) { return class_of[slot]; }), class_of.size());
    } else if (part.children.empty() || part.children.size() > kMostAlternatives) {
      const EquivalenceClasses alike = classes_by(part.reads, side, indices);
      classes.refine(alike.class_of(), alike.size());
    } else {
      if (part.is(Term::Kind::kChoice) && part.side == side)
        classes.refine(children_chosen(part, indices), part.children.size() + 1);
      pending.insert(pending.end(), part.children.begin(), part.children.end());
    }
  }
  return classes;
}

}  // namespace updraft::plan
