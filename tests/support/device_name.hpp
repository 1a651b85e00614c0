#pragma once

namespace updraft::testing {

/// "cuda", or "ptx" in the program that interprets the kernels, so that its runs never pass for a GPU's.
[[nodiscard]] const char* device_name();

}  // namespace updraft::testing
