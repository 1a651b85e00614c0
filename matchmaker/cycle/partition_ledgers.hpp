// What a cycle's caller does to keep the partitions' ledgers.
#pragma once

#include "matchmaker/cycle/cycle.hpp"

namespace updraft::cycle {

/// Brings the ledgers up to `now`, so that what the pool shows to be held counts from then on.
void advance_ledgers(shares::Ledgers& ledgers, const snapshot::Pool& pool, const policy::Policy& policy,
                     std::int64_t now);

/// Lets grants count from now on too. Call it after `advance_ledgers`.
void charge_grants(shares::Ledgers& ledgers, const Inputs& inputs, std::span<const Grant> grants);

/// Keeps each partition's tree for `updraft userprio --shares`.
void keep_standings(shares::Ledgers& ledgers, const policy::Policy& policy, const Decisions& decisions);

}  // namespace updraft::cycle
