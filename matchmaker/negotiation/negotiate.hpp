#pragma once

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::negotiation {

/// One negotiation cycle. It reads no clock, file or socket, and the engine has no bearing on the result.
/// `on_planned` is called between planning and the loop, so that a caller can time the two.
[[nodiscard]] Decisions negotiate(
    const Inputs& inputs, const plan::Engine& engine, const std::function<void()>& on_planned = [] {});

}  // namespace updraft::negotiation
