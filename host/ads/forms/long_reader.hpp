// The long form: a line "Name = expression" for each attribute, and an empty line after each ad.
#pragma once

#include "host/ads/segment_builder.hpp"
#include "host/base/input_file.hpp"
#include "kernels/workers.hpp"

namespace updraft::ads {

[[nodiscard]] std::vector<Part> read_long_form(base::InputFile& file, kernels::Workers& workers);

}  // namespace updraft::ads
