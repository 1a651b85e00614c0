#pragma once

#include "matchmaker/accounting/priorities.hpp"
#include "matchmaker/policy/policy.hpp"
#include "matchmaker/pool/identity.hpp"
#include "matchmaker/pool/ids.hpp"
#include "matchmaker/pool/jobs/concurrency_demand.hpp"
#include "matchmaker/pool/resources/resources.hpp"

namespace updraft::pool {

/// A slot that a cycle may hand out.
struct CandidateSlot : Divisible {
  std::string name;
  double weight = 1;
  double cores = 0;
  bool is_partitionable = false;
  std::string holder{};      ///< Whom a match would preempt. Empty if the slot is free.
  std::string charged_to{};  ///< Whose usage it counts as.
  std::uint32_t partition = 0;
  SlotId slot{};

  /// Whether a job could start there now, and preempt nobody.
  [[nodiscard]] bool is_free() const { return holder.empty() && (!is_partitionable || cores > 0); }
  /// Such a slot is matched once in a cycle.
  [[nodiscard]] bool is_carved_by_startd() const { return is_partitionable && !has_consumption_policy; }
};

struct PoolPartition;

/// What the slots come to, whichever of them are on offer.
struct PoolTotals {
  std::vector<double> weights;  ///< Of all slots that pass the slot constraint.
  std::size_t slots = 0;        ///< Those that pass the slot constraint.
  std::size_t excluded_slots = 0;
  std::size_t offline_slots = 0;
  double weight = 0;  ///< What submitters share.
  double weight_for_quotas =
      0;  ///< What groups share. Without slot weights, a partitionable slot of 8 cores adds 8 here, but 1 to `weight`.
  double least_weight = 0;
  std::vector<Resource> resources;                 ///< Of all partitionable candidates, such as "Cpus".
  std::map<std::string, accounting::Usage> usage;  ///< By submitter.
  std::map<std::string, double> preempting;  ///< By submitter, the weight of slots whose jobs are being evicted for it.
  ConcurrencyDemand concurrency;             ///< What running jobs hold.
  std::vector<ads::AdFault> faults;          ///< Among `all_ads`. Those slots are not offered.
};

/// What the slot ads tell a cycle.
struct Pool : PoolTotals {
  ads::AdList ads;                        ///< Of the candidates.
  ads::AdList all_ads;                    ///< Of all slots that pass the slot constraint.
  std::vector<CandidateSlot> candidates;  ///< By name.
  std::vector<PoolPartition> partitions;  ///< Those of the policy.
};

struct PoolPartition {
  Pool pool;                            ///< Its slots, as a pool of their own.
  std::vector<CandidateId> candidates;  ///< Their indices among the candidates of the whole.
  shares::Holdings holdings;
};

/// Whether a slot can be handed out at all. One that cannot still counts for the pool's size and for usage.
using IsAvailable = std::function<bool(const classad::Ad&)>;

/// The pool borrows from `policy`.
[[nodiscard]] Pool survey_pool(const ads::AdList& slots, const policy::Policy& policy, classad::EvalGlobals globals,
                               const IsAvailable& is_available = nullptr);

/// The same pool with only some of its candidates, by rising index.
[[nodiscard]] Pool offering_only(const Pool& pool, std::span<const std::uint32_t> candidates);

/// For each slot that is claimed, whose usage it is.
[[nodiscard]] plan::ValueColumn holders_of(const ads::AdList& slots);

/// Machines that are switched off. The collector keeps their ads, but no job can start there.
inline constexpr std::string_view kIsOffline = "Offline =?= true";

}  // namespace updraft::pool
