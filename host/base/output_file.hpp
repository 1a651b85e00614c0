#pragma once

#include <string>
#include <string_view>

namespace updraft::base {

/// Writes a file so that it is either whole or as it was. One that is there keeps its mode and, if we may, its owner.
/// With a `model`, it takes those of that file. Throws `std::system_error`.
void replace_file(const std::string& path, std::string_view content, const std::string& model = "");

}  // namespace updraft::base
