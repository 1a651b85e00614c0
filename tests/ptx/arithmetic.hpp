// The instructions that compute one register from others, each lane by itself.
#pragma once

#include <cstddef>
#include <string>

#include "tests/ptx/program.hpp"

namespace updraft::ptx {

struct Arithmetic {
  Compute compute;
  std::size_t sources;
};

/// Looks up a whole opcode, such as `mul.wide.s32`, so that no modifier is ever ignored. Null if it is unknown.
/// No input makes a `Compute` trap, since idle lanes are computed too.
const Arithmetic* find_arithmetic(const std::string& opcode);

}  // namespace updraft::ptx
