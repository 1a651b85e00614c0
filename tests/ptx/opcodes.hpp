// What each opcode means.
#pragma once

#include <cstddef>
#include <string_view>

#include "tests/ptx/program.hpp"

namespace updraft::ptx {

/// The size of a type such as `u32`, or 0 if the word is no type.
std::size_t size_of_type(std::string_view type);

/// Completes an instruction whose guard and operands have been read. Throws a `Finding` unless it is supported.
void decode(std::string_view opcode, Instruction& instruction);

}  // namespace updraft::ptx
