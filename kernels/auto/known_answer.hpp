#pragma once

#include "kernels/backend.hpp"

namespace updraft::kernels {

/// Puts a small batch through each call of a solver of `backend`, and checks the results against plain arithmetic.
[[nodiscard]] bool gives_known_answers(Backend& backend);

}  // namespace updraft::kernels
