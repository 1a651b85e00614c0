#pragma once

#include <string>

#include "host/plan/equivalence_classes.hpp"
#include "host/plan/questions.hpp"
#include "kernels/workers.hpp"

namespace updraft::plan {

/// What makes a job's attribute significant, beside the questions.
struct Significance {
  /// `ADD_SIGNIFICANT_ATTRIBUTES`, and what the caller itself reads of a request.
  std::vector<std::string> added;
  /// `REMOVE_SIGNIFICANT_ATTRIBUTES`. An autocluster's first job then speaks for all.
  std::vector<std::string> removed;
  /// Set if the ads will be changed in ways that the plan does not see, so that no branch is known to be dead.
  bool keeps_dead_branches = false;
};

struct Autoclusters {
  EquivalenceClasses classes;
  std::vector<classad::Name> significant;  ///< The attributes that they agree on, in no order.
};

/// Folds the match inputs' jobs into classes that no slot and no question can tell apart.
///
/// The jobs of a class agree on the text of `Requirements`, `Rank` and `ConcurrencyLimits`, on what those texts refer
/// to, and on what the slots' side of the questions refers to.
[[nodiscard]] Autoclusters autoclusters(const MatchInputs& match_inputs, const Questions& questions,
                                        const Significance& significance, kernels::Workers& workers);

/// One significant attribute or, where there are very many that few jobs have, all of those.
struct Splitter {
  const ads::Column* column;
  std::vector<ads::Code> codes;                 ///< The column's, or `kAbsent` for a job of which nothing reads it.
  std::shared_ptr<const ads::Column> merged{};  ///< Owns `column` if that stands for many.
};

/// Jobs are in one autocluster if they agree on all of these.
[[nodiscard]] std::vector<Splitter> splitters_of(const MatchInputs& match_inputs, const Questions& questions,
                                                 const Significance& significance);

}  // namespace updraft::plan
