#pragma once

#include <span>

#include "matchmaker/cli/options.hpp"

namespace updraft::cli {

/// Runs the program. Returns its exit status: 0, 2 for bad usage or input, and 1 for any other failure.
[[nodiscard]] int run(std::span<const char* const> arguments, const Console& console);

}  // namespace updraft::cli
