#pragma once

#include "host/config/config.hpp"

namespace updraft::config {

/// Adds the settings of a configuration file, or of the output of `condor_config_val -dump`.
/// A line that is not a setting or a comment is a `text::InputError`.
void read_config(const std::string& path, Config& config);

}  // namespace updraft::config
