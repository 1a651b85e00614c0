#pragma once

#include <functional>

#include "host/plan/matrix.hpp"
#include "matchmaker/accounting/ledger.hpp"
#include "matchmaker/cycle/decisions.hpp"
#include "matchmaker/snapshot/demand.hpp"
#include "matchmaker/snapshot/pool.hpp"

namespace updraft::cycle {

/// All that a cycle's decisions depend on.
struct Inputs {
  const snapshot::Pool& pool;
  const snapshot::Demand& demand;
  const policy::Policy& policy;
  const accounting::Ledger& ledger;
  classad::World world;
  const shares::Ledgers* partition_ledgers = nullptr;
  bool wants_reasons = true;  ///< Without, the decisions have only their grants.
};

/// A submitter's record, or else a newcomer's.
[[nodiscard]] accounting::Standing standing_of(const Inputs& inputs, const std::string& name);

/// By submitter and request.
using JobsLeft = std::vector<std::vector<std::uint32_t>>;

[[nodiscard]] JobsLeft all_jobs(const snapshot::Demand& demand);

/// One negotiation cycle. It reads no clock, file or socket, and the engine has no bearing on the result.
/// `on_planned` is called between planning and the loop, so that a caller can time the two.
[[nodiscard]] Decisions negotiate(
    const Inputs& inputs, const plan::Engine& engine, const std::function<void()>& on_planned = [] {});

}  // namespace updraft::cycle
