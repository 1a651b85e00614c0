// Finds a kernel in what nvcc embeds in a program, and reads it.
#pragma once

#include <string_view>

#include "tests/ptx/program.hpp"

namespace updraft::ptx {

/// The PTX in what `__cudaRegisterFatBinary` is handed. Throws a `Finding` if there is none in plain text.
std::string_view ptx_in(const void* fat_binary);

/// Reads the kernel with this mangled name. Throws a `Finding`, which quotes the line, for what is not supported.
Program parse(std::string_view module, std::string_view kernel);

}  // namespace updraft::ptx
