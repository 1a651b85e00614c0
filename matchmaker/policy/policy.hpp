#pragma once

#include "host/classad/user_maps.hpp"
#include "matchmaker/policy/catalogue.hpp"
#include "matchmaker/policy/group_tree.hpp"
#include "matchmaker/policy/partitions.hpp"

namespace updraft::policy {

/// The most that jobs may take of each named resource, such as a licence.
class ConcurrencyMaxima {
 public:
  explicit ConcurrencyMaxima(config::Config config) : config_(std::move(config)) {}

  /// Any knob may turn out to be a limit, so they are read on demand. Throws `base::InputError` for a non-number.
  [[nodiscard]] double of(const std::string& name) const;

 private:
  config::Config config_;
};

/// The priority factors that submitters without a record get.
struct NewcomerFactors {
  double usual;
  double nice;
  double remote;
  std::string local_domain;
};

/// The names that a negotiator does not ask schedds to tell jobs apart by, although slots refer to them.
struct AttributePruning {
  std::vector<std::string> names{};
  std::string pattern{};  ///< A valid one, or empty.
};

/// A site's rules for a cycle. Each field is the knob of a like name.
struct Policy {
  std::string uid_domain;  ///< Empty unless the site sets it: this machine's name says nothing about saved ads.
  std::vector<std::string> added_significant;
  std::vector<std::string> removed_significant;
  AttributePruning pruning;

  classad::UserMaps user_maps;

  std::optional<KnobExpression> submitter_constraint;
  std::optional<KnobExpression> job_constraint;
  bool uses_global_job_priorities;
  double most_job_priorities;
  bool depth_first;
  bool schedds_claim_leftovers;
  bool schedd_uses_slot_weights;
  std::optional<KnobExpression> schedd_slot_weight;

  std::optional<KnobExpression> slot_constraint;
  std::optional<KnobExpression> pool_size_constraint;
  /// `NEGOTIATOR_MATCH_EXPRS`, by the names that they get in every slot ad.
  std::map<std::string, KnobExpression> match_expressions;
  KnobExpression slot_weight;
  bool forces_slot_weight;
  bool uses_slot_weights;
  bool uses_weighted_demand;

  std::optional<KnobExpression> pre_job_rank;
  std::optional<KnobExpression> post_job_rank;
  bool keeps_match_lists;

  bool considers_preemption;
  bool considers_early_preemption;
  std::optional<KnobExpression> preemption_requirements;
  std::optional<KnobExpression> preemption_rank;

  bool ignores_priorities;
  bool discounts_suspended;
  double half_life;
  NewcomerFactors factors;
  ConcurrencyMaxima concurrency;

  GroupTree groups;
  KnobExpression group_sort;
  bool allows_oversubscription;
  bool enforces_quotas_strictly;
  double allocation_rounds;
  double round_robin_rate;

  std::vector<Partition> partitions;
  std::int64_t interval;  ///< At least a second.

  /// Whether some partition has a share tree or targets.
  [[nodiscard]] bool has_share_trees() const;
  /// The name that a schedd's submitter has here: with the group in front that the map `GROUP_PREFIX` gives its domain.
  [[nodiscard]] std::string submitter_name(std::string_view at_schedd) const;
  [[nodiscard]] double factor_for_newcomer(std::string_view submitter) const;
  [[nodiscard]] auto factor_function() const {
    return [this](std::string_view name) { return factor_for_newcomer(name); };
  }
};

/// `config` should start from `default_config()`. Warns of each knob that would change decisions and is not honoured.
[[nodiscard]] Policy read_policy(const config::Config& config, base::Diagnostics& warnings);

}  // namespace updraft::policy
