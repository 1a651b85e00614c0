#pragma once

#include "host/base/diagnostic.hpp"
#include "matchmaker/shares/rules.hpp"

namespace updraft::shares {

/// The fair-share part of a `maui.cfg`. One that is malformed, or has no target, is a `base::InputError`.
[[nodiscard]] TargetRules read_maui_config(const std::string& path, base::Diagnostics& warnings);

}  // namespace updraft::shares
