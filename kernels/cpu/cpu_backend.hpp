#pragma once

#include "kernels/backend.hpp"
#include "kernels/workers.hpp"

namespace updraft::kernels {

/// Vector kernels on `workers`, which it borrows.
[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(Workers& workers);

}  // namespace updraft::kernels
