#pragma once

#include "matchmaker/negotiation/allocator/slot_picker.hpp"
#include "matchmaker/negotiation/leftovers/leftovers.hpp"

namespace updraft::negotiation {

/// What one partition of a pool hands on to the next.
struct Progress {
  JobsLeft left;
  pool::ConcurrencyDemand concurrency;
  std::map<std::string, double> matched{};  ///< Weights, by submitter.
};

/// Makes the matches of one partition. A share policy says whose job comes next and how much it may have. The allocator
/// finds the slot, holds the job to its ceiling and its concurrency limits, and keeps the record.
struct Allocator {
  /// There must be candidates and requests. It takes the jobs that get a slot from `so_far`.
  Allocator(const Inputs& of_partition, Progress& so_far, const plan::Engine& workforce);
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  ~Allocator() = default;

  /// Matches a slot to the next job of a request. The caller may cut the match, and must then `charge` it.
  [[nodiscard]] std::variant<Match*, Denial> try_match(SubmitterId submitter, std::uint32_t request,
                                                       const Allowance& allowance,
                                                       std::optional<policy::GroupId> group = std::nullopt);
  /// Bounds what the schedd may take of a partitionable slot: by the ceiling, and by what is left of a quota or share.
  void set_budget(Match& match, std::optional<double> rest_of_quota) const;
  void charge(const Match& match);

  const Inputs& inputs;
  Progress& progress;
  const plan::Engine& engine;
  std::vector<GroupQuota> quotas = assign_quotas(inputs.policy, inputs.pool.weight_for_quotas);
  Accounts accounts{inputs};
  CycleAds ads{inputs, accounts, quotas};
  std::unique_ptr<SlotPicker> picker;
  std::unique_ptr<Leftovers> leftovers;
  std::vector<Match> matches;
  /// By ad, why its jobs were last refused, unless one has had a match since.
  std::vector<std::optional<Refusal>> refusals;
};

}  // namespace updraft::negotiation
