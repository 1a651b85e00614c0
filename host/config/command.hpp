#pragma once

#include "host/text/diagnostic.hpp"

namespace updraft::config {

/// What a command prints. Its words are split at blanks, and no shell sees them.
/// Throws `text::InputError`, at `named_at`, unless it succeeds.
[[nodiscard]] std::string output_of(const std::string& command, const text::Location& named_at);

}  // namespace updraft::config
