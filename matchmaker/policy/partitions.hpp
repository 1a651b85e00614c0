#pragma once

#include "matchmaker/policy/knobs.hpp"
#include "matchmaker/shares/rules.hpp"

namespace updraft::policy {

/// A part of the pool with a usage history and rules of its own.
struct Partition {
  std::string name;                      ///< In lower case.
  std::optional<KnobExpression> member;  ///< A slot is in the first one that it passes. The last takes the rest.
  shares::Rules rules;

  /// Or targets, as opposed to HTCondor's rules.
  [[nodiscard]] bool has_share_tree() const { return !std::holds_alternative<shares::CondorRules>(rules); }
};

/// None if the site has neither partitions nor a policy other than HTCondor's. What is malformed is a
/// `base::InputError`.
[[nodiscard]] std::vector<Partition> read_partitions(const Knobs& knobs, base::Diagnostics& warnings);

}  // namespace updraft::policy
