#pragma once

#include "host/classad/user_maps.hpp"
#include "host/config/config.hpp"

namespace updraft::config {

/// The maps that `NEGOTIATOR_CLASSAD_USER_MAP_NAMES` lists, from `CLASSAD_USER_MAPFILE_<name>` or else
/// `CLASSAD_USER_MAPDATA_<name>`. A file that cannot be read is a `base::InputError`. A line that HTCondor would
/// skip is skipped with a warning.
[[nodiscard]] classad::UserMaps read_user_maps(const Config& config, base::Diagnostics& warnings);

/// Adds the rules of one file to `maps`, under `name`.
void read_map_file(const std::string& name, const std::string& path, classad::UserMaps& maps,
                   base::Diagnostics& warnings);

}  // namespace updraft::config
