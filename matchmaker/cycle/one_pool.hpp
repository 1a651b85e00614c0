#pragma once

#include "matchmaker/cycle/cycle.hpp"

namespace updraft::cycle {

/// What one partition of a pool hands on to the next.
struct Progress {
  JobsLeft left;
  snapshot::ConcurrencyDemand concurrency;
  std::map<std::string, double> granted{};  ///< Weights, by submitter.
};

/// A partition as a pool of its own.
struct PartitionInputs {
  const shares::Rules& rules;
  const shares::Ledger& ledger;
  const shares::Holdings& holdings;
};

struct Served {
  std::vector<Grant> grants;
  /// By ad, why its jobs that are left got no slot here. Empty unless the inputs want reasons.
  std::vector<Refusal> refusals{};
  std::vector<shares::Standing> standings{};  ///< Of a partition, and only with reasons.
  std::vector<std::uint32_t> usable_by_watched{};
  std::size_t reference_pairs = 0;
  std::map<std::uint32_t, Entitlement> entitlements{};  ///< By submitter.
};

/// Hands out the offers of a whole pool or, given `partition`, of one of those.
[[nodiscard]] Served serve_pool(const Inputs& inputs, const PartitionInputs* partition, Progress& progress,
                                const plan::Engine& engine, const std::function<void()>& on_planned);

}  // namespace updraft::cycle
