// `<classads><c><a n="Name"><s>text</s></a>...</c></classads>`
#pragma once

#include "host/ads/segment_builder.hpp"
#include "host/base/input_file.hpp"

namespace updraft::ads {

/// Several documents may follow each other. Each value is stored as the text of the same value in the new syntax.
[[nodiscard]] Part read_xml(base::InputFile& file, std::size_t threads);

}  // namespace updraft::ads
