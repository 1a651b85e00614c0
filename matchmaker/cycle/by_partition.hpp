#pragma once

#include "matchmaker/cycle/one_pool.hpp"

namespace updraft::cycle {

/// Serves the partitions in their order, each as a pool of its own with its own ledger. Jobs, ceilings, floors and
/// concurrency limits are common to all. Adds each partition's tree to `standings`.
[[nodiscard]] Served serve_partitions(const Inputs& inputs, Progress& progress, const plan::Engine& engine,
                                      const std::function<void()>& on_planned,
                                      std::vector<std::vector<shares::Standing>>& standings);

}  // namespace updraft::cycle
