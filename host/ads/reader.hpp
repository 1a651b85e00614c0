#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/ads/table.hpp"
#include "host/text/input_file.hpp"
#include "kernels/workers.hpp"

namespace updraft::ads {

/// Reads the ads of all files into one table, in order. Each file is in the long, new, JSON or XML form, which its
/// first characters tell. A malformed line is a `text::InputError`. Expressions are parsed only once they are used.
[[nodiscard]] std::shared_ptr<const Table> read_ads(std::span<const std::string> paths, kernels::Workers& workers,
                                                    std::vector<text::Diagnostic>& warnings);

/// The same for one small file that is open already.
[[nodiscard]] std::shared_ptr<const Table> read_ads(text::InputFile& file, std::vector<text::Diagnostic>& warnings);

}  // namespace updraft::ads
