#pragma once

#include <chrono>

namespace updraft::kernels {

using Duration = std::chrono::duration<double>;

}  // namespace updraft::kernels
