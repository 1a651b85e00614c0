#pragma once

#include "matchmaker/negotiation/allocator/slot_picker.hpp"
#include "matchmaker/shares/tree.hpp"

namespace updraft::negotiation {

/// How one partition is shared, and what has been used of it.
struct PartitionInputs {
  const shares::Rules& rules;
  const shares::UsageHistory& history;
  const shares::Holdings& holdings;
  bool has_tree;  ///< False for the one partition of a pool that has only HTCondor's rules.
};

/// An account that holds slots of a partition, or has jobs waiting.
struct Claimant {
  const shares::Account* account;
  double held = 0;
  SubmitterId submitter = kNobody;        ///< If it has jobs waiting.
  std::vector<std::uint32_t> requests{};  ///< Those that some free candidate would take, in their order.
  double reach = 0;                       ///< The weight of those candidates.
  bool has_room_later = false;            ///< Whether some slot might take one of its jobs, once that is free.
  std::optional<Cause> limit{};           ///< A ceiling, a cap or a concurrency limit that it has met.

  [[nodiscard]] bool competes() const { return held > 0 || reach > 0; }
};

/// Who wants what of a partition, as the requirement matrix has it.
struct Claimants {
  /// Without a picker, there is no candidate. It borrows the accounts of the demand and of the holdings.
  Claimants(const Inputs& inputs, const PartitionInputs& partition, const JobsLeft& left, const Accounts& accounts,
            SlotPicker* picker);

  /// Adds a match's weight to the accounts whose jobs it starts.
  void credit(const Inputs& inputs, const Match& match);

  /// The partition's tree as it is now.
  [[nodiscard]] std::vector<shares::NodeShare> node_shares(const Inputs& inputs, const PartitionInputs& partition,
                                                           const JobsLeft& left, const plan::Engine& engine) const;

  std::vector<Claimant> all;         ///< By account.
  std::vector<std::uint32_t> of_ad;  ///< For the ads that have jobs left, an index into `all`.
  double capacity = 0;               ///< What is held, and what is free and of use to somebody.
};

[[nodiscard]] shares::Tree tree_for(const Inputs& inputs, const PartitionInputs& partition,
                                    std::span<const shares::Account* const> accounts);

}  // namespace updraft::negotiation
