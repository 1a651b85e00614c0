// What a site should know about its configuration.
#pragma once

#include "host/config/version.hpp"
#include "matchmaker/policy/group_tree.hpp"

namespace updraft::policy {

/// From this version on, a schedd that has advertised idle jobs tells of new ones only each `SCHEDD_INTERVAL`.
inline constexpr config::Version kHidesNewJobs{25, 14, 0};

/// Whether a knob that the site sets would change decisions, and is not honoured.
[[nodiscard]] bool is_overlooked(const config::Config& config, std::string_view name);

/// A warning for each such knob.
[[nodiscard]] base::Diagnostics overlooked_knobs(const config::Config& config);

/// Settings for groups that HTCondor accepts, but that probably do not do what was meant.
[[nodiscard]] base::Diagnostics likely_mistakes(const config::Config& config, const GroupTree& groups);

}  // namespace updraft::policy
