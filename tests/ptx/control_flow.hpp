// Where the lanes of a warp meet again after a branch.
#pragma once

#include <vector>

#include "tests/ptx/program.hpp"

namespace updraft::ptx {

/// Sets each branch's `join` to its immediate post-dominator: the first instruction on every way from it to an exit.
/// It is `kNowhere` where the ways exit apart.
void find_joins(std::vector<Instruction>& code);

}  // namespace updraft::ptx
