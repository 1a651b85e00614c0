// What is malformed in either is a `base::InputError`.
#pragma once

#include "host/base/diagnostic.hpp"
#include "matchmaker/shares/rules.hpp"

namespace updraft::shares {

inline constexpr std::size_t kMaxTreeDepth = 64;

/// The output of `qconf -sstree`, with Grid Engine's defaults for the rest.
[[nodiscard]] TreeRules read_share_tree(const std::string& path);

/// Applies the output of `qconf -ssconf`.
void read_scheduler_settings(const std::string& path, TreeRules& rules, base::Diagnostics& warnings);

}  // namespace updraft::shares
