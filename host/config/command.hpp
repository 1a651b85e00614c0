#pragma once

#include "host/base/diagnostic.hpp"

namespace updraft::config {

/// What a command prints. Its words are split at blanks, and no shell sees them.
/// Throws `base::InputError`, at `named_at`, unless it succeeds.
[[nodiscard]] std::string output_of(const std::string& command, const base::Location& named_at);

}  // namespace updraft::config
